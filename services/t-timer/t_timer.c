/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "t_mmio.h"
#include "t_queue.h"
#include "t_rx.h"
#include "t_timer.h"
#include "t_tx.h"

#ifdef CNA_SANDBOX
#include "sandbox.h"
#endif

#define FASTEST_US (1000000U / CNA_CFG_MAX_HZ)
#define SLOWEST_US (1000000U / CNA_CFG_MIN_HZ)
#define NOT_A_TICK UINT64_MAX

void t_timer_init(struct cna *cna)
{
	cna->timer.interval_us = SLOWEST_US;
#ifdef CNA_SANDBOX
	sandbox_init();
#endif
}

#ifndef CNA_SANDBOX
static uint64_t run_linked_service(struct cna *cna)
{
	uint64_t wanted_us;

	cna->timer.service_received = 0U;
	cna->timer.service_sent = 0U;
	cna->timer.linux_frames = 0U;
	cna->counters[CNA_COUNT_SERVICE_RUNS]++;

	cna_unlock(cna);
	wanted_us = cna_service_run();
	(void)cna_lock();
	return wanted_us;
}
#endif

/* Returns when the service wants its next run. */
static uint64_t run_service(struct cna *cna, uint64_t tick_us)
{
	uint64_t wanted_us;

	/* That run may be past its last look at T-Queue. */
	if (cna->timer.service_running) {
		return CNA_RUN_SOON;
	}
	t_tx_reap(cna);
	cna->timer.service_running = true;
#ifdef CNA_SANDBOX
	wanted_us = sandbox_take_turn(cna, tick_us);
#else
	(void)tick_us;
	wanted_us = run_linked_service(cna);
#endif
	cna->timer.service_running = false;
	t_tx_kick(cna);
#ifdef CNA_SANDBOX
	/* Linux would only be refused again. A later turn wakes it. */
	if (!t_timer_linux_may_move(cna)) {
		return wanted_us;
	}
#endif
	t_tx_wake_linux(cna);
	t_rx_wake_linux(cna);
	return wanted_us;
}

static bool is_behind(const struct cna *cna, uint64_t now_us)
{
	/*
	 * While Linux reads, its frames wait in the NIC's ring, from where they
	 * need only one copy. Half the ring is as far as it is trusted.
	 */
	bool linux_reads = now_us - cna->rx.linux_read_us < SLOWEST_US;
	uint32_t tolerated = linux_reads ? CNA_RX_SLOTS / 2U : 0U;

	if (!t_queue_is_empty(&cna->rx.trusted) &&
	    (cna->timer.service_received != 0U)) {
		return true;
	}
	/* Haste does not help a service that takes nothing. */
	if (t_queue_is_full(&cna->rx.trusted)) {
		return false;
	}
	return t_rx_has_more_than(cna, tolerated) || (cna->link.step != 0U) ||
	       t_tx_linux_awaits_share(cna);
}

/* The core that sets the deadline owns it, so a call may only advance it. */
static void schedule(struct cna *cna, uint64_t wanted_us, bool is_tick)
{
	struct t_timer *timer = &cna->timer;
	uint64_t now_us = cna_port_now_us();
	uint32_t delay_us;

	if (is_behind(cna, now_us)) {
		timer->interval_us = FASTEST_US;
	} else if (is_tick) {
		timer->interval_us =
			cna_min(2U * timer->interval_us, SLOWEST_US);
	}

	delay_us = timer->interval_us;
	if (wanted_us < now_us + FASTEST_US) {
		delay_us = FASTEST_US;
	} else if (wanted_us < now_us + delay_us) {
		delay_us = (uint32_t)(wanted_us - now_us);
	}
	if (is_tick || (now_us + delay_us < timer->deadline_us)) {
		timer->deadline_us = now_us + delay_us;
		cna_port_arm_timer(delay_us);
	}
}

void t_timer_after_call(struct cna *cna, bool received)
{
	/* A batch early, so that Linux seldom has to be refused. */
	bool overdue = cna->timer.linux_frames > CNA_FRAMES_PER_RUN - CNA_BATCH;

	if (overdue && !received) {
		/* Without a timer, this is how frames reach the service. */
		t_rx_poll(cna);
	}
	if (overdue || (received && !t_queue_is_empty(&cna->rx.trusted))) {
		schedule(cna, run_service(cna, NOT_A_TICK), false);
	} else if (received) {
		t_rx_wake_linux(cna);
	} else if (t_tx_linux_awaits_share(cna)) {
		/* Its own ring may be empty, and then only a tick wakes it. */
		schedule(cna, CNA_RUN_SOON, false);
	}
}

void cna_tick(void)
{
	struct cna *cna = cna_lock();
	uint64_t now_us = cna_port_now_us();

	if (now_us < cna->timer.deadline_us) {
		/* Another core owns the deadline. Stand by in case it goes off.
		 */
		cna_port_arm_timer(SLOWEST_US);
	} else {
		cna->counters[CNA_COUNT_TICKS]++;
		cna_manage_tick(cna, now_us);
		t_rx_poll(cna);
		t_link_follow(cna, now_us);
		schedule(cna, run_service(cna, now_us), true);
	}
	cna_unlock(cna);
}
