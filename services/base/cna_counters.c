/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "cna_counters.h"

static struct counters {
	uint64_t values[CNA_COUNTERS_NOW];
	uint64_t linux_frames;
	uint64_t linux_moved_us; /* when that count was first seen */
} counters;

void cna_count(enum cna_counter counter, uint64_t amount)
{
	counters.values[counter] += amount;
}

const uint64_t *cna_counters(void)
{
	return counters.values;
}

uint64_t cna_counters_linux_moved_us(uint64_t now_us)
{
	uint64_t frames = counters.values[CNA_COUNT_LINUX_TX] +
			  counters.values[CNA_COUNT_LINUX_RX];

	if (frames != counters.linux_frames) {
		counters.linux_frames = frames;
		counters.linux_moved_us = now_us;
	}
	return (frames == 0U) ? CNA_NEVER : counters.linux_moved_us;
}
