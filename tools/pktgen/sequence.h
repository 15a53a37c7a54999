/* SPDX-License-Identifier: BSD-3-Clause */

/* Loss, reordering and duplicates in one sender's sequence numbers. */

#ifndef SEQUENCE_H
#define SEQUENCE_H

#include <stdbool.h>
#include <stdint.h>

/* A packet that is later than this counts as reordered, even if it is a copy.
 */
#define SEQUENCE_WINDOW 65536

/* Start it as all zeros. */
struct sequence {
	uint64_t unique;
	uint64_t reordered;
	uint64_t duplicates;
	/* Extended to 64 bits, so that they go on past a wrap. */
	int64_t lowest;
	int64_t highest;
	bool seen[SEQUENCE_WINDOW];
};

void sequence_add(struct sequence *sequence, uint32_t number);
/* The gaps between the lowest number and the highest. */
uint64_t sequence_lost(const struct sequence *sequence);

#endif /* SEQUENCE_H */
