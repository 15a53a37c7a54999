/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "lock_meter.h"
#include "board.h"
#include "require.h"

/* The documented sizes, unless the fuzzers have chosen smaller ones. */
#ifndef CNA_BATCH
#define CNA_BATCH    32U
#define CNA_RX_SLOTS 512U
#endif

static const struct {
	size_t most;
	const char *name;
} bounds[WORKS] = {
	[FRAMES_OUT] = { CNA_BATCH, "frames sent" },
	[FRAMES_IN] = { CNA_RX_SLOTS / 2, "frames received" },
	[BYTES_COPIED] = { 200UL * 1024, "bytes copied" },
	[MDIO_TRANSFERS] = { 1, "MDIO transfers" },
	/* A transfer that times out, and the rest. */
	[REGISTER_ACCESSES] = { 20000 + 100, "register accesses" },
	[MAC_STARTS] = { 1, "restarts" },
};

static struct meter {
	bool is_on;
	size_t now[WORKS];
	size_t most[WORKS];
} meter;

void lock_meter_switch(bool on)
{
	meter = (struct meter){ .is_on = on };
}

void lock_meter_add(enum work work, size_t amount)
{
	if (meter.is_on && board.locked) {
		meter.now[work] += amount;
		REQUIRE(meter.now[work] <= bounds[work].most,
			"one hold of the lock has %zu %s", meter.now[work],
			bounds[work].name);
	}
}

void lock_meter_release(void)
{
	for (size_t work = 0; work < WORKS; work++) {
		if (meter.now[work] > meter.most[work]) {
			meter.most[work] = meter.now[work];
		}
		meter.now[work] = 0;
	}
}

size_t lock_meter_most(enum work work)
{
	return meter.most[work];
}
