/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The echo service's benchmark source and sink. */

#include <cna/manifest.h>

#include "echo_bench.h"
#include "peer.h"

/* The service asks only for echo.benchmark. */
uint32_t cna_manifest_number(const char *name)
{
	(void)name;
	return 1;
}

static struct frame message(uint32_t kind, size_t size)
{
	struct frame frame = frame_udp(&PEER, &TRUSTED, AT_UDP_DATA + size);

	frame_put(&frame, AT_UDP_DATA, 4, kind);
	return frame;
}

static struct frame start(uint32_t count, uint32_t payload, uint32_t gap_ns)
{
	struct frame frame = message(BENCH_START, BENCH_START_SIZE);

	frame_put(&frame, AT_UDP_DATA + BENCH_START_COUNT, 4, count);
	frame_put(&frame, AT_UDP_DATA + BENCH_START_PAYLOAD, 4, payload);
	frame_put(&frame, AT_UDP_DATA + BENCH_START_GAP_NS, 4, gap_ns);
	return frame;
}

static uint64_t last_field(size_t at, size_t size)
{
	return frame_get(&peer.last, AT_UDP_DATA + at, size);
}

TEST(the_source_sends_what_it_is_asked_for)
{
	struct frame headers = frame_udp(&TRUSTED, &PEER, 1514);

	assert_int_equal(ask(start(1000, BENCH_PAYLOAD_MAX, 0)), 1000);
	assert_int_equal(peer.last.length, 1514);
	assert_memory_equal(peer.last.bytes, headers.bytes, AT_UDP_DATA);
	assert_int_equal(last_field(0, 4), BENCH_DATA);
	assert_int_equal(last_field(BENCH_DATA_SEQUENCE, 4), 999);
}

TEST(the_source_keeps_its_pace)
{
	uint64_t first_ns;

	send_to_board(start(11, BENCH_DATA_SIZE, 3000000));
	while (peer.count == 0) {
		board_run(FASTEST_US);
	}
	first_ns = last_field(BENCH_DATA_TIME_NS, 8);
	board_run(SECOND_US);
	assert_int_equal(peer.count, 11);
	assert_int_equal(last_field(BENCH_DATA_TIME_NS, 8) - first_ns,
			 10 * 3000000);
}

TEST(a_count_of_zero_stops_the_source)
{
	assert_true(ask(start(UINT32_MAX, 100, 1000000)) > 0);
	(void)ask(start(0, 100, 0));
	peer.count = 0;
	board_run(SECOND_US);
	assert_int_equal(peer.count, 0);
}

TEST(the_source_refuses_a_bad_payload_size)
{
	assert_int_equal(ask(start(5, BENCH_DATA_SIZE - 1, 0)), 0);
	assert_int_equal(ask(start(5, BENCH_PAYLOAD_MAX + 1, 0)), 0);
	assert_int_equal(ask(start(5, UINT32_MAX, 0)), 0);
}

TEST(the_sink_counts_and_a_query_clears_it)
{
	const uint32_t sequence[] = { 0, 1, 4, 2, 4, 5 };

	for (size_t i = 0; i < ARRAY_SIZE(sequence); i++) {
		struct frame data = message(BENCH_DATA, 100);

		frame_put(&data, AT_UDP_DATA + BENCH_DATA_SEQUENCE, 4,
			  sequence[i]);
		assert_int_equal(ask(data), 0);
	}
	assert_int_equal(ask(message(BENCH_QUERY, 200)), 1);
	assert_int_equal(peer.last.length, AT_UDP_DATA + BENCH_REPORT_SIZE);
	assert_int_equal(frame_checksum(&peer.last, AT_IP, 20), 0);
	assert_int_equal(last_field(0, 4), BENCH_REPORT);
	assert_int_equal(last_field(BENCH_REPORT_PACKETS, 8), 6);
	assert_int_equal(last_field(BENCH_REPORT_BYTES, 8), 600);
	assert_int_equal(last_field(BENCH_REPORT_NEXT, 8), 6);
	assert_int_equal(last_field(BENCH_REPORT_REORDERED, 8), 2);
	assert_int_equal(last_field(BENCH_REPORT_SPAN_US, 8),
			 5 * 2 * SLOWEST_US);

	assert_int_equal(ask(message(BENCH_QUERY, BENCH_REPORT_SIZE)), 1);
	assert_int_equal(last_field(BENCH_REPORT_PACKETS, 8), 0);
}

TEST(everything_else_is_still_echoed)
{
	const struct frame requests[] = {
		message(BENCH_PING, 100),
		message(BENCH_QUERY, BENCH_REPORT_SIZE - 1),
		message(BENCH_START, BENCH_START_SIZE - 1),
	};

	for (size_t i = 0; i < ARRAY_SIZE(requests); i++) {
		assert_answer(requests[i], echo_of(requests[i], &TRUSTED));
	}
}
