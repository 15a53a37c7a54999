/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The benchmark's source and sink. Only `echo.benchmark` links them in. */

#include <string.h>

#include "echo_bench.h"
#include "echo_packet.h"

/* Flat out, the next run comes when half of this one's 32 frames have left. */
#define FLAT_OUT_GAP_US(length) ((length) / 8U)

static struct {
	struct packet packet;
	uint32_t count;
	uint32_t sent;
	uint32_t gap_ns;
	uint64_t start_us;
} source;

static struct {
	uint64_t packets;
	uint64_t bytes;
	uint64_t next;
	uint64_t reordered;
	uint64_t first_us;
	uint64_t last_us;
} sink;

static uint8_t *udp_of(struct packet *packet)
{
	return &packet->bytes[packet->network + IP_HEADER_SIZE];
}

/* Makes it a datagram of this size, with no checksum, and returns its data. */
static uint8_t *reshape(struct packet *packet, uint32_t kind, size_t size)
{
	uint8_t *udp = udp_of(packet);

	finish_ip(packet, UDP_HEADER_SIZE + size);
	put_field(&udp[UDP_LENGTH], 2U, UDP_HEADER_SIZE + size);
	put_field(&udp[UDP_CHECKSUM], 2U, 0U);
	(void)memset(&udp[UDP_HEADER_SIZE], 0, size);
	put_field(&udp[UDP_HEADER_SIZE], 4U, kind);
	return &udp[UDP_HEADER_SIZE];
}

static void count_data(const uint8_t *data, size_t size)
{
	uint64_t sequence = get_field(&data[BENCH_DATA_SEQUENCE], 4U);

	sink.last_us = cna_now_us();
	if (sink.packets == 0U) {
		sink.first_us = sink.last_us;
	}
	sink.packets++;
	sink.bytes += size;
	if (sequence < sink.next) {
		sink.reordered++;
	} else {
		sink.next = sequence + 1U;
	}
}

static void write_report(struct packet *answer)
{
	uint8_t *report = reshape(answer, BENCH_REPORT, BENCH_REPORT_SIZE);

	put_field(&report[BENCH_REPORT_PACKETS], 8U, sink.packets);
	put_field(&report[BENCH_REPORT_BYTES], 8U, sink.bytes);
	put_field(&report[BENCH_REPORT_NEXT], 8U, sink.next);
	put_field(&report[BENCH_REPORT_REORDERED], 8U, sink.reordered);
	put_field(&report[BENCH_REPORT_SPAN_US], 8U,
		  sink.last_us - sink.first_us);
	(void)memset(&sink, 0, sizeof(sink));
}

static void start_source(const struct packet *answer, const uint8_t *request)
{
	uint64_t size = get_field(&request[BENCH_START_PAYLOAD], 4U);

	source.count = 0U;
	source.sent = 0U;
	if ((size < BENCH_DATA_SIZE) || (size > BENCH_PAYLOAD_MAX)) {
		return;
	}
	source.count = (uint32_t)get_field(&request[BENCH_START_COUNT], 4U);
	source.gap_ns = (uint32_t)get_field(&request[BENCH_START_GAP_NS], 4U);
	source.start_us = cna_now_us();
	source.packet.network = answer->network;
	(void)memcpy(source.packet.bytes, answer->bytes,
		     answer->network + IP_HEADER_SIZE + UDP_HEADER_SIZE);
	(void)reshape(&source.packet, BENCH_DATA, size);
}

bool bench_handle(struct packet *answer)
{
	const uint8_t *udp = udp_of(answer);
	const uint8_t *data = &udp[UDP_HEADER_SIZE];
	size_t size = get_field(&udp[UDP_LENGTH], 2U) - UDP_HEADER_SIZE;
	uint64_t kind = (size >= BENCH_DATA_SIZE) ? get_field(data, 4U) : 0U;

	if (kind == BENCH_DATA) {
		count_data(data, size);
		return false;
	}
	if (kind == BENCH_START) {
		start_source(answer, data);
		return false;
	}
	if ((kind == BENCH_QUERY) && (size >= BENCH_REPORT_SIZE)) {
		write_report(answer);
	}
	return true;
}

uint64_t bench_run_source(void)
{
	uint8_t *data = &udp_of(&source.packet)[UDP_HEADER_SIZE];
	uint64_t now_us = cna_now_us();

	for (; source.sent < source.count; source.sent++) {
		uint64_t due_us = source.start_us +
				  (uint64_t)source.sent * source.gap_ns / 1000U;

		if (due_us > now_us) {
			return due_us;
		}
		put_field(&data[BENCH_DATA_SEQUENCE], 4U, source.sent);
		put_field(&data[BENCH_DATA_TIME_NS], 8U, now_us * 1000U);
		if (cna_send(source.packet.bytes, source.packet.length) !=
		    CNA_OK) {
			return now_us + FLAT_OUT_GAP_US(source.packet.length);
		}
	}
	return CNA_RUN_WHEN_NEEDED;
}
