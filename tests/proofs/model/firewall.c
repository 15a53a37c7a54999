/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The firewall as the entries see it: in any state, and with any verdict. */

#include "model.h"
#include "unchecked.h"

#include "quarantine.h"
#include "t_firewall.h"

/* firewall_policy.c links these without the modules that move frames. */
void quarantine_init(void)
{
	check_locked();
}

void quarantine_tick(uint64_t now_us)
{
	check_locked();
}

bool t_firewall_is_cut_off(void)
{
	check_locked();
	return nondet_flag();
}

bool t_firewall_passes(enum cna_direction direction, const uint8_t *frame,
		       size_t length)
{
	bool passes = nondet_flag();

	check_locked();
	CHECK(length >= CNA_FRAME_MIN, "the firewall is given a whole header");
	if (direction == CNA_FROM_LINUX) {
		tx_judge(frame, length, passes);
	} else {
		rx_judge(frame, length, passes);
	}
	return passes;
}
