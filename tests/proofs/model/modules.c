/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The state of the modules that move no frames. */

#include "model.h"

/* NOLINTBEGIN(bugprone-suspicious-include): for their state */
#include "cna_counters.c"
#include "cna_settings.c"
#include "enet_mac.c"
#include "mii.c"
#include "t_link.c"
#include "t_mmio.c"
/* NOLINTEND(bugprone-suspicious-include) */

#include "unchecked.h"

static struct cna_setup settings_at_lock;
static struct counters counters_at_lock;

void modules_state(enum visit visit)
{
	STATE(visit, settings);
	STATE(visit, receive_control);
	STATE(visit, phy);
	STATE(visit, mac_mode);
	STATE(visit, stalled_polls);
	STATE(visit, view);
	STATE_APART(counters);
	STATE_APART(parked); /* each start writes it, and nic.c checks it */
}

void settings_assume_valid(const struct cna_setup *setup)
{
	/* The manifest's check allows 10 to 20000 Hz, in order, and these
	 * shares. */
	ASSUME((setup->fastest_us >= 50U) &&
	       (setup->fastest_us <= setup->slowest_us) &&
	       (setup->slowest_us <= 100000U));
	ASSUME((setup->cpu_percent >= 5U) && (setup->cpu_percent <= 90U));
	/* No board lets Linux write BMCR freely. */
	ASSUME((setup->phy.linux_registers & 1U) == 0U);
}

void modules_havoc(void)
{
	HAVOC(counters);
	settings_assume_valid(&settings);
	counters_at_lock = counters;
	settings_at_lock = settings;
}

void modules_invariant(enum role role)
{
	INVARIANT(role, phy.link.step < STEPS,
		  "the link's step names a register");
	INVARIANT(role, phy.link.address < 32U, "the PHY's address has 5 bits");
	INVARIANT(role, is_harmless_rcr(receive_control),
		  "the driver's copy of RCR follows the link");
}

void settings_check_kept(void)
{
	struct cna_setup expected = settings_at_lock;

	expected.trusted.ip = settings.trusted.ip;
	CHECK(__CPROVER_equal(settings, expected),
	      "G5: Linux's RAM and the other settings never change");
}

void counters_check_only(enum cna_counter counter)
{
	struct counters expected = counters_at_lock;

	expected.values[counter]++;
	CHECK(__CPROVER_equal(counters, expected),
	      "a refused call advances its own counter, and no other");
}

uint32_t link_mode(void)
{
	return mac_mode;
}
