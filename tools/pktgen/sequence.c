/* SPDX-License-Identifier: BSD-3-Clause */

#include <string.h>

#include "sequence.h"

static bool *seen(struct sequence *sequence, int64_t number)
{
	return &sequence->seen[(uint64_t)number % SEQUENCE_WINDOW];
}

static void advance(struct sequence *sequence, int64_t number)
{
	if (number - sequence->highest >= SEQUENCE_WINDOW) {
		memset(sequence->seen, 0, sizeof(sequence->seen));
	} else {
		for (int64_t gap = sequence->highest + 1; gap < number; gap++) {
			*seen(sequence, gap) = false;
		}
	}
	*seen(sequence, number) = true;
	sequence->highest = number;
	sequence->unique++;
}

static void add_late(struct sequence *sequence, int64_t number)
{
	if (sequence->highest - number < SEQUENCE_WINDOW) {
		if (*seen(sequence, number)) {
			sequence->duplicates++;
			return;
		}
		*seen(sequence, number) = true;
	}
	if (number < sequence->lowest) {
		sequence->lowest = number;
	}
	sequence->reordered++;
	sequence->unique++;
}

void sequence_add(struct sequence *sequence, uint32_t number)
{
	int32_t ahead;

	if (sequence->unique == 0U) {
		sequence->lowest = number;
		sequence->highest = (int64_t)number - 1;
	}

	ahead = (int32_t)(number - (uint32_t)sequence->highest);
	if (ahead > 0) {
		advance(sequence, sequence->highest + ahead);
	} else {
		add_late(sequence, sequence->highest + ahead);
	}
}

uint64_t sequence_lost(const struct sequence *sequence)
{
	uint64_t span = (uint64_t)(sequence->highest - sequence->lowest) + 1U;

	if (sequence->unique == 0U || sequence->unique > span) {
		return 0U;
	}
	return span - sequence->unique;
}
