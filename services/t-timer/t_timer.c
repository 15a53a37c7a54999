/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "cna_interlock.h"
#include "cna_settings.h"
#include "mii.h"
#include "t_link.h"
#include "t_mmio.h"
#include "t_queue.h"
#include "t_run.h"
#include "t_rx.h"
#include "t_timer.h"
#include "t_tx.h"

#define NOT_A_TICK UINT64_MAX

static struct timer {
	uint64_t deadline_us;
	uint32_t interval_us;
	bool service_running;
} timer;

void t_timer_init(void)
{
	timer.interval_us = cna_settings()->slowest_us;
	cna_interlock_allow(CNA_FRAMES_PER_RUN);
	t_runner_init();
}

static void wake_linux(bool to_send)
{
	if (to_send && t_tx_wakes_linux()) {
		t_mmio_raise(ENET_EIR_TXF);
	}
	if (t_rx_wakes_linux()) {
		t_mmio_raise(ENET_EIR_RXF);
	}
}

/* Returns when the service wants its next run. */
static uint64_t run_service(uint64_t tick_us)
{
	struct t_turn turn;

	/* That run may be past its last look at T-Queue. */
	/* guard: one-run-at-a-time */
	if (timer.service_running) {
		return CNA_RUN_SOON;
	}
	t_tx_reap();
	timer.service_running = true;
	turn = t_runner_take_turn(tick_us);
	timer.service_running = false;
	t_tx_kick();
	if (!turn.holds_linux) {
		wake_linux(true);
	}
	return turn.wanted_us;
}

static bool is_behind(uint64_t now_us)
{
	if (!t_queue_is_empty(T_QUEUE_TRUSTED) &&
	    (t_run_so_far().received != 0U)) {
		return true;
	}
	/* Haste does not help a service that takes nothing. */
	if (t_queue_is_full(T_QUEUE_TRUSTED)) {
		return false;
	}
	return t_rx_is_behind(now_us) || (mii_link()->step != 0U) ||
	       t_tx_linux_awaits_share();
}

/* The core that sets the deadline owns it, so a call may only advance it. */
static void schedule(uint64_t wanted_us, bool is_tick)
{
	uint32_t fastest_us = cna_settings()->fastest_us;
	uint64_t now_us = cna_port_now_us();
	uint32_t delay_us;

	if (is_behind(now_us)) {
		timer.interval_us = fastest_us;
	} else if (is_tick) {
		timer.interval_us = cna_min(2U * timer.interval_us,
					    cna_settings()->slowest_us);
	}

	delay_us = timer.interval_us;
	if (wanted_us < now_us + fastest_us) {
		delay_us = fastest_us;
	} else if (wanted_us < now_us + delay_us) {
		delay_us = (uint32_t)(wanted_us - now_us);
	}
	/* guard: tick-not-put-off */
	if (is_tick || (now_us + delay_us < timer.deadline_us)) {
		timer.deadline_us = now_us + delay_us;
		cna_port_arm_timer(delay_us);
	}
}

void t_timer_after_call(bool received)
{
	/* A batch early, so that Linux seldom has to be refused. */
	/* guard: run-from-calls */
	bool overdue = cna_interlock_left() < CNA_BATCH;

	if (overdue && !received) {
		/* Without a timer, this is how frames reach the service. */
		t_rx_poll(t_mmio_linux_started());
	}
	if (overdue || (received && !t_queue_is_empty(T_QUEUE_TRUSTED))) {
		schedule(run_service(NOT_A_TICK), false);
	} else if (received) {
		wake_linux(false);
		/* guard: call-notices-flood */
		if (t_rx_is_crowded()) {
			schedule(CNA_RUN_SOON, false);
		}
	} else if (t_tx_linux_awaits_share()) {
		/* Its own ring may be empty, and then only a tick wakes it. */
		schedule(CNA_RUN_SOON, false);
	}
}

bool t_timer_is_due(uint64_t now_us)
{
	if (now_us < timer.deadline_us) {
		/* In case that core goes off. */
		/* guard: tick-on-every-core */
		cna_port_arm_timer(cna_settings()->slowest_us);
		return false;
	}
	return true;
}

void t_timer_tick(uint64_t now_us)
{
	if (t_rx_poll_can_wait(now_us)) {
		t_rx_make_room(t_mmio_linux_started());
	} else {
		/* guard: tick-polls */
		t_rx_poll(t_mmio_linux_started());
	}
	/* guard: link-followed */
	t_link_follow(now_us);
	schedule(run_service(now_us), true);
}
