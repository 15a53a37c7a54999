/* SPDX-License-Identifier: BSD-3-Clause */

#include <errno.h>
#include <stdlib.h>

#include "batch.h"
#include "modes.h"
#include "payload.h"
#include "report.h"
#include "run.h"
#include "traffic.h"
#include "udp.h"

/* Returns how many could not be sent: one bad sender must not end the run. */
static unsigned int send_back(struct batch *batch, int socket_fd,
			      unsigned int count)
{
	unsigned int unanswered = 0U;
	unsigned int done = 0U;

	while (done < count) {
		int sent = sendmmsg(socket_fd, &batch->messages[done],
				    count - done, 0);

		if (sent < 0 && errno == EINTR) {
			return unanswered + count - done;
		}
		if (sent < 0) {
			unanswered++;
			sent = 1;
		}
		done += (unsigned int)sent;
	}
	return unanswered;
}

int mode_echo(const struct options *options)
{
	struct batch *batch = batch_new(options->batch, PAYLOAD_MAX);
	int socket_fd = udp_open(options);
	struct traffic traffic = { 0 };
	uint64_t unanswered = 0U;
	unsigned int limit;

	udp_announce(socket_fd);
	while ((limit = options_next_batch(options, traffic.total.packets)) >
	       0U) {
		int received = batch_receive(batch, socket_fd, limit);

		if (received < 0) {
			break;
		}
		if (received == 0) {
			continue;
		}
		unanswered +=
			send_back(batch, socket_fd, (unsigned int)received);

		if (traffic.total.packets == 0U) {
			udp_set_timeout(socket_fd, options->idle_ns);
		}
		for (int i = 0; i < received; i++) {
			traffic_add(&traffic, batch->messages[i].msg_len);
		}
		traffic_mark(&traffic);
	}
	free(batch);

	report_begin(options->mode, options->json);
	traffic_report(&traffic);
	report_count("unanswered", unanswered, "could not be sent back");
	report_end();
	return EXIT_SUCCESS;
}
