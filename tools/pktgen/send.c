/* SPDX-License-Identifier: BSD-3-Clause */

#include <stdlib.h>

#include "batch.h"
#include "modes.h"
#include "pace.h"
#include "payload.h"
#include "report.h"
#include "run.h"
#include "traffic.h"
#include "udp.h"

/* Returns how many left. The others' numbers are used again. */
static unsigned int send_numbered(struct batch *batch, int socket_fd,
				  uint64_t first, unsigned int count)
{
	uint64_t time_ns = now_ns();
	int sent;

	for (unsigned int i = 0U; i < count; i++) {
		payload_stamp(batch_payload(batch, i), BENCH_DATA, first + i,
			      time_ns);
	}
	sent = sendmmsg(socket_fd, batch->messages, count, 0);
	if (sent < 0) {
		udp_check_error("send");
		return 0U;
	}
	return (unsigned int)sent;
}

int mode_send(const struct options *options)
{
	struct batch *batch = batch_new(options->batch, options->size);
	int socket_fd = udp_open(options);
	struct pace pace = pace_start(options->rate_pps);
	struct traffic traffic = { 0 };
	unsigned int limit;

	traffic_mark(&traffic);
	while ((limit = options_next_batch(options, traffic.total.packets)) >
	       0U) {
		uint64_t next = traffic.total.packets;
		unsigned int due = pace_wait(&pace, next, limit);
		unsigned int sent = send_numbered(batch, socket_fd, next, due);

		for (unsigned int i = 0U; i < sent; i++) {
			traffic_add(&traffic, options->size);
		}
	}
	traffic_mark(&traffic);
	free(batch);

	report_begin(options->mode, options->json);
	traffic_report(&traffic);
	report_end();
	return EXIT_SUCCESS;
}
