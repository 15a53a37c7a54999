/* SPDX-License-Identifier: BSD-3-Clause */

/* Count datagrams, and turn the counts into rates. */

#ifndef TRAFFIC_H
#define TRAFFIC_H

#include <stddef.h>
#include <stdint.h>

struct tally {
	uint64_t packets;
	uint64_t payload_bytes;
	uint64_t wire_bytes;
};

/* Start it as all zeros. */
struct traffic {
	struct tally total;
	/* What was counted before the first mark: the rates leave it out. */
	struct tally untimed;
	uint64_t first_ns;
	uint64_t last_ns;
};

/* A datagram's time on an Ethernet, in bytes. */
size_t traffic_wire_bytes(size_t payload_size);

void traffic_add(struct traffic *traffic, size_t payload_size);
/* Rates cover the time from the first mark to the last. */
void traffic_mark(struct traffic *traffic);
/* What someone else counted, taken to be datagrams of one size. */
struct traffic traffic_from_totals(uint64_t packets, uint64_t payload_bytes,
				   uint64_t first_to_last_ns);
void traffic_report(const struct traffic *traffic);

#endif /* TRAFFIC_H */
