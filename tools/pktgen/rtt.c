/* SPDX-License-Identifier: BSD-3-Clause */

#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#include "fail.h"
#include "modes.h"
#include "pace.h"
#include "payload.h"
#include "report.h"
#include "run.h"
#include "samples.h"
#include "udp.h"

struct exchange {
	int socket_fd;
	size_t size;
	uint8_t request[PAYLOAD_MAX];
	uint8_t reply[PAYLOAD_MAX];
	/* Datagrams that were not the awaited echo: late, or damaged. */
	uint64_t unexpected;
};

static bool send_request(struct exchange *exchange)
{
	if (send(exchange->socket_fd, exchange->request, exchange->size, 0) <
	    0) {
		udp_check_error("send");
		return false;
	}
	return true;
}

/* Returns when the echo came, or 0 if it did not come in time. */
static uint64_t await_echo(struct exchange *exchange, uint64_t deadline_ns)
{
	for (;;) {
		ssize_t size =
			udp_receive_until(exchange->socket_fd, exchange->reply,
					  PAYLOAD_MAX, deadline_ns);
		uint64_t arrival_ns = now_ns();

		if (size < 0) {
			return 0U;
		}
		if ((size_t)size == exchange->size &&
		    memcmp(exchange->reply, exchange->request, (size_t)size) ==
			    0) {
			return arrival_ns;
		}
		exchange->unexpected++;
	}
}

static void report_times(struct samples *times)
{
	static const struct {
		const char *key;
		unsigned int percent;
		const char *meaning;
	} rows[] = {
		{ "rtt_min_us", 0, "microseconds, the shortest round trip" },
		{ "rtt_p50_us", 50, "the median" },
		{ "rtt_p90_us", 90, "the 90th percentile" },
		{ "rtt_p99_us", 99, "the 99th percentile" },
		{ "rtt_max_us", 100, "the longest" },
	};

	samples_sort(times);
	for (size_t i = 0U; i < sizeof(rows) / sizeof(rows[0]); i++) {
		double ns = samples_percentile(times, rows[i].percent);

		report_real(rows[i].key, ns / NS_PER_US, rows[i].meaning);
	}
}

int mode_rtt(const struct options *options)
{
	static struct exchange exchange;
	struct samples times = { 0 };
	struct pace pace = pace_start(options->rate_pps);
	uint64_t requests = 0U;

	exchange.socket_fd = udp_open(options);
	exchange.size = options->size;

	while (options_next_batch(options, requests) > 0U) {
		uint64_t start_ns;
		uint64_t end_ns;

		if (pace_wait(&pace, requests, 1U) == 0U) {
			continue;
		}
		start_ns = now_ns();
		payload_stamp(exchange.request, BENCH_PING, requests, start_ns);
		if (!send_request(&exchange)) {
			continue;
		}

		end_ns = await_echo(&exchange, start_ns + options->timeout_ns);
		if (end_ns != 0U) {
			samples_add(&times, end_ns - start_ns);
		} else if (run_is_over()) {
			/* It had no time to be answered, so it is not lost. */
			break;
		}
		requests++;
	}

	report_begin(options->mode, options->json);
	report_count("requests", requests, "sent, one at a time");
	report_count("packets", times.count, "came back in time");
	report_count("lost", requests - times.count, "did not");
	report_count("unexpected", exchange.unexpected, "late or damaged");
	report_times(&times);
	report_end();

	free(times.values);
	if (times.count == 0U) {
		fail("no request was answered");
	}
	return EXIT_SUCCESS;
}
