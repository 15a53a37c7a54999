/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The induction: the invariant is assumed at lock and checked at unlock. */

#include "model.h"
#include "unchecked.h"

#include "t_mmio.h"

struct history history;

static bool locked;
static bool from_reset;

void check_locked(void)
{
	CHECK(locked, "shared state is used only under the lock");
}

static void invariant(enum role role)
{
	modules_invariant(role);
	tx_invariant(role);
	rx_invariant(role);
	schedule_invariant(role);
	runner_invariant(role);
}

void model_start(enum start from)
{
	from_reset = from == FROM_RESET;
	nic_running = !from_reset;
	if (from == FROM_SERVICE) {
		schedule_enter_service();
	} else if (from_reset) {
		tx_power_on();
		rx_power_on();
	}
}

void visit_state(enum visit visit)
{
	modules_state(visit);
	tx_state(visit);
	rx_state(visit);
	schedule_state(visit);
	runner_state(visit);
}

static void summarise(struct summary *summary)
{
	summary->trusted_ip = cna_settings()->trusted.ip;
	summary->linux_started = t_mmio_linux_started();
	tx_summarise(summary);
	rx_summarise(summary);
	schedule_summarise(summary);
}

static void havoc(void)
{
	visit_state(SCRAMBLE);
	modules_havoc();
	tx_havoc();
	rx_havoc();
	schedule_havoc();
	invariant(ASSUMED);
}

void cna_port_lock(void)
{
	CHECK(!locked, "the lock is not taken twice");
	locked = true;
	if (from_reset) {
		return;
	}
	havoc();
	runner_note_lock();
	if (history.service_runs == 0U) {
		summarise(&history.before);
		visit_state(REMEMBER);
	}
}

void cna_port_unlock(void)
{
	check_locked();
	CHECK(nic_running, "G6: no entry leaves the MAC stopped");
	if (!from_reset) {
		settings_check_kept();
	}
	rx_note_returns();
	schedule_release();
	runner_release();
	invariant(CHECKED);
	if (history.service_runs == 0U) {
		summarise(&history.after);
	}
	locked = false;
}
