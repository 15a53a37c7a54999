/* SPDX-License-Identifier: BSD-3-Clause */

#include <stdlib.h>

#include "batch.h"
#include "modes.h"
#include "payload.h"
#include "receiver.h"
#include "report.h"
#include "udp.h"

static void account(struct receiver *receiver, const uint8_t *payload,
		    size_t size)
{
	if (payload_is_data(payload, size)) {
		traffic_add(&receiver->traffic, size);
		sequence_add(&receiver->sequence,
			     payload_get32(&payload[BENCH_DATA_SEQUENCE]));
	} else {
		receiver->foreign++;
	}
}

void receiver_run(struct receiver *receiver, int socket_fd,
		  const struct options *options, uint64_t idle_ns)
{
	struct batch *batch = batch_new(options->batch, PAYLOAD_MAX);
	const struct tally *total = &receiver->traffic.total;
	unsigned int limit;

	while ((limit = options_next_batch(options, total->packets)) > 0U) {
		int received = batch_receive(batch, socket_fd, limit);
		uint64_t before = total->packets;

		if (received < 0) {
			break;
		}
		for (unsigned int i = 0U; i < (unsigned int)received; i++) {
			account(receiver, batch_payload(batch, i),
				batch->messages[i].msg_len);
		}
		if (total->packets == before) {
			continue;
		}
		traffic_mark(&receiver->traffic);
		if (before == 0U) {
			udp_set_timeout(socket_fd, idle_ns);
		}
	}
	free(batch);
}

void receiver_report(const struct receiver *receiver, uint64_t lost)
{
	const struct sequence *sequence = &receiver->sequence;

	traffic_report(&receiver->traffic);
	report_count("lost", lost, "numbers that never came");
	report_count("reordered", sequence->reordered, "after a higher number");
	report_count("duplicates", sequence->duplicates,
		     "of an earlier number");
	report_count("foreign", receiver->foreign, "not numbered, so ignored");
}

int mode_receive(const struct options *options)
{
	static struct receiver receiver;
	int socket_fd = udp_open(options);

	udp_announce(socket_fd);
	receiver_run(&receiver, socket_fd, options, options->idle_ns);

	report_begin(options->mode, options->json);
	receiver_report(&receiver, sequence_lost(&receiver.sequence));
	report_end();
	return EXIT_SUCCESS;
}
