/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The induction: the invariant is assumed at lock and checked at unlock. */

#include "model.h"
#include "unchecked.h"

struct history history;
struct cna *core;

static bool locked;
static bool from_reset;
/* What only cna_init() may set. */
static struct cna_setup setup;

void check_locked(void)
{
	CHECK(locked, "shared state is used only under the lock");
}

static void invariant(enum role role)
{
	INVARIANT(role, core->link.step < T_LINK_REGISTERS,
		  "the link's step names a register");
	INVARIANT(role, core->link.phy < 32U, "the PHY's address has 5 bits");
	tx_invariant(role);
	rx_invariant(role);
	schedule_invariant(role);
}

void model_start(enum start from)
{
	core = cna_lock();
	locked = false;
	from_reset = from == FROM_RESET;
	nic_running = !from_reset;
	if (from == FROM_SERVICE) {
		schedule_enter_service();
	} else if (from_reset) {
		tx_power_on();
		rx_power_on();
	}
}

static void havoc(void)
{
	struct cna any;

	HAVOC(any);
	*core = any;

	/* No board lets Linux write BMCR freely. */
	ASSUME((core->setup.phy_linux_registers & 1U) == 0U);
	setup = core->setup;
	tx_havoc();
	rx_havoc();
	schedule_havoc();
	invariant(ASSUMED);
}

void cna_port_lock(void)
{
	CHECK(!locked, "the lock is not taken twice");
	locked = true;
	if ((core == NULL) || from_reset) {
		return;
	}
	havoc();
	if (history.service_runs == 0U) {
		history.before = *core;
	}
}

static void check_setup_kept(void)
{
	const struct cna_setup *now = &core->setup;

	CHECK((now->linux_ram_base == setup.linux_ram_base) &&
		      (now->linux_ram_size == setup.linux_ram_size),
	      "G5: the bounds of Linux's RAM never change");
}

void cna_port_unlock(void)
{
	check_locked();
	CHECK(nic_running, "G6: no entry leaves the MAC stopped");
	if (!from_reset) {
		check_setup_kept();
	}
	rx_note_returns();
	schedule_release();
	invariant(CHECKED);
	if (history.service_runs == 0U) {
		history.after = *core;
	}
	locked = false;
}
