/* SPDX-License-Identifier: BSD-3-Clause */

/* Command the source and the sink of the trusted echo service. */

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/socket.h>

#include "fail.h"
#include "modes.h"
#include "payload.h"
#include "receiver.h"
#include "report.h"
#include "run.h"
#include "udp.h"

#define GIGABIT_NS_PER_BYTE 8U

#define HINT "is the firmware built with echo.benchmark = true?"

static bool send_start(int socket_fd, uint32_t count, uint32_t size,
		       uint32_t gap_ns)
{
	uint8_t start[BENCH_START_SIZE];

	payload_put32(start, BENCH_START);
	payload_put32(&start[BENCH_START_COUNT], count);
	payload_put32(&start[BENCH_START_PAYLOAD], size);
	payload_put32(&start[BENCH_START_GAP_NS], gap_ns);
	return send(socket_fd, start, sizeof(start), 0) >= 0;
}

/* Exits unless the source can do as the options say. Returns its gap. */
static uint32_t check_source_options(const struct options *options)
{
	double rate = options->rate_pps;
	double gap_ns = rate > 0.0 ? NS_PER_SECOND / rate + 0.5 : 0.0;

	if (options->count > UINT32_MAX && options->count != COUNT_UNLIMITED) {
		fail_usage("the source's --count is at most %u", UINT32_MAX);
	}
	if (options->size > BENCH_PAYLOAD_MAX) {
		fail_usage("the source's --size is at most %u",
			   BENCH_PAYLOAD_MAX);
	}
	if (gap_ns > UINT32_MAX) {
		fail_usage("the source's rate is at least 0.24 a second");
	}
	return (uint32_t)gap_ns;
}

/* Always a count, so that the source stops even if pktgen is killed. */
static uint32_t source_count(const struct options *options, uint32_t gap_ns)
{
	uint64_t frame_ns =
		traffic_wire_bytes(options->size) * GIGABIT_NS_PER_BYTE;
	uint64_t count = options->count;

	if (count == COUNT_UNLIMITED) {
		count = 1U + options->duration_ns / MAX(gap_ns, frame_ns);
	}
	return (uint32_t)MIN(count, UINT32_MAX);
}

int mode_source(const struct options *options)
{
	static struct receiver receiver;
	const uint32_t gap_ns = check_source_options(options);
	const uint32_t count = source_count(options, gap_ns);
	const uint32_t size = (uint32_t)options->size;
	const uint64_t silence_ns = gap_ns + options->timeout_ns;
	int socket_fd = udp_open(options);
	uint64_t lost;

	udp_set_timeout(socket_fd, silence_ns);
	if (!send_start(socket_fd, count, size, gap_ns)) {
		fail("cannot start the source: %s", strerror(errno));
	}
	receiver_run(&receiver, socket_fd, options, silence_ns);

	lost = sequence_lost(&receiver.sequence);
	if (receiver.sequence.unique < count) {
		/* If this is lost, the source still stops at its count. */
		(void)send_start(socket_fd, 0U, size, 0U);
		if (!run_is_over()) {
			lost = count - receiver.sequence.unique;
		}
	}

	report_begin(options->mode, options->json);
	receiver_report(&receiver, lost);
	report_end();
	if (receiver.sequence.unique == 0U) {
		fail("the source sent nothing: " HINT);
	}
	return EXIT_SUCCESS;
}

/* Asked only once: a query also clears the counts. */
static void query_sink(const struct options *options,
		       uint8_t report[BENCH_REPORT_SIZE])
{
	int socket_fd = udp_open(options);
	uint64_t deadline_ns = now_ns() + options->timeout_ns;
	ssize_t size;

	payload_put32(report, BENCH_QUERY);
	if (send(socket_fd, report, BENCH_REPORT_SIZE, 0) < 0) {
		fail("cannot ask the sink: %s", strerror(errno));
	}
	size = udp_receive_until(socket_fd, report, BENCH_REPORT_SIZE,
				 deadline_ns);
	if (size < 0) {
		fail("the sink did not answer");
	}
	if (size < (ssize_t)BENCH_REPORT_SIZE ||
	    payload_get32(report) != BENCH_REPORT) {
		fail("the answer is not a sink's report: " HINT);
	}
}

int mode_sink(const struct options *options)
{
	uint8_t report[BENCH_REPORT_SIZE] = { 0 };
	struct traffic traffic;
	uint64_t packets;
	uint64_t next;

	query_sink(options, report);
	packets = payload_get64(&report[BENCH_REPORT_PACKETS]);
	next = payload_get64(&report[BENCH_REPORT_NEXT]);
	traffic = traffic_from_totals(
		packets, payload_get64(&report[BENCH_REPORT_BYTES]),
		payload_get64(&report[BENCH_REPORT_SPAN_US]) * NS_PER_US);

	report_begin(options->mode, options->json);
	traffic_report(&traffic);
	report_count("lost", next > packets ? next - packets : 0U,
		     "numbers below the highest that never came");
	report_count("reordered",
		     payload_get64(&report[BENCH_REPORT_REORDERED]),
		     "at or below an earlier number");
	report_end();
	return EXIT_SUCCESS;
}
