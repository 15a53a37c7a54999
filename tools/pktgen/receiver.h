/* SPDX-License-Identifier: BSD-3-Clause */

/* Take in one sender's numbered datagrams. */

#ifndef RECEIVER_H
#define RECEIVER_H

#include <stdint.h>

#include "options.h"
#include "sequence.h"
#include "traffic.h"

/* Start it as all zeros. */
struct receiver {
	struct traffic traffic;
	struct sequence sequence;
	uint64_t foreign;
};

/*
 * Receive until the run ends or the socket's timeout expires. From the first
 * numbered datagram on, that timeout is idle_ns.
 */
void receiver_run(struct receiver *receiver, int socket_fd,
		  const struct options *options, uint64_t idle_ns);
void receiver_report(const struct receiver *receiver, uint64_t lost);

#endif /* RECEIVER_H */
