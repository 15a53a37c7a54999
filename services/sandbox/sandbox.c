/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The runner of a service at S-EL0: its slices, its restarts, and G3. */

#include "cna_counters.h"
#include "cna_interlock.h"
#include "cna_settings.h"
#include "sandbox_health.h"
#include "sandbox_share.h"
#include "sandbox_task.h"
#include "t_queue.h"
#include "t_run.h"

/* It belongs to the core whose turn it is, with or without the lock. */
static struct {
	struct sandbox_task task;
	struct sandbox_share share;
	struct sandbox_health health;
	bool in_run;
} sandbox;

void t_runner_init(void)
{
	sandbox.task.memory = cna_port_sandbox_init();
	sandbox_task_reset(&sandbox.task);
}

static void drop_waiting_frames(void)
{
	cna_count(CNA_COUNT_SERVICE_DROPPED, t_queue_clear(T_QUEUE_TRUSTED));
}

static void restart(enum cna_counter reason, uint64_t now_us)
{
	cna_count(reason, 1U);
	cna_count(CNA_COUNT_SERVICE_RESTARTS, 1U);
	sandbox_health_note_failure(&sandbox.health,
				    reason == CNA_COUNT_SERVICE_STALLS, now_us);
	/* They may be why it fails, and each would cost another pause. */
	if (sandbox_health_keeps_failing(&sandbox.health)) {
		drop_waiting_frames();
	}
	sandbox_task_reset(&sandbox.task);
	sandbox.in_run = false;
	/* Or the tick would hurry for it all through a pause. */
	t_run_begin();
}

/* Returns when the service wants to go on. */
static uint64_t run_slice(uint64_t start_us)
{
	struct sandbox_progress progress;
	struct sandbox_slice slice;
	struct t_run before;
	uint64_t now_us;

	if (!sandbox.in_run) {
		t_run_begin();
	}
	/* G3: the service now has a whole slice, if it wants one. */
	if (!sandbox_health_keeps_failing(&sandbox.health)) {
		cna_interlock_allow(CNA_FRAMES_PER_RUN);
	}
	cna_count(CNA_COUNT_SERVICE_RUNS, 1U);
	progress.frames_waited = !t_queue_is_empty(T_QUEUE_TRUSTED);
	before = t_run_so_far();

	cna_port_unlock();
	slice = sandbox_task_run(&sandbox.task);
	cna_port_lock();

	now_us = cna_port_now_us();
	sandbox_share_charge(&sandbox.share, start_us, now_us - start_us);
	cna_count(CNA_COUNT_SERVICE_CPU_US, now_us - start_us);
	progress.took_frames = t_run_so_far().received != before.received;
	progress.could_not_send = slice.send_refused &&
				  (before.sent < CNA_BATCH) &&
				  (t_run_so_far().sent == before.sent);
	progress.finished_run = slice.end == SANDBOX_FINISHED_RUN;
	sandbox.in_run = !progress.finished_run;
	cna_count(CNA_COUNT_SERVICE_BAD_CALLS, slice.bad_calls);

	if (slice.end == SANDBOX_FAULTED) {
		restart(CNA_COUNT_SERVICE_FAULTS, now_us);
	} else if (sandbox_health_has_stalled(&sandbox.health, &progress,
					      now_us)) {
		restart(CNA_COUNT_SERVICE_STALLS, now_us);
		return CNA_RUN_SOON;
	} else if (slice.end == SANDBOX_PREEMPTED) {
		cna_count(CNA_COUNT_SERVICE_PREEMPTIONS, 1U);
	}
	return slice.wanted_us;
}

static uint64_t later(uint64_t a_us, uint64_t b_us)
{
	return (a_us > b_us) ? a_us : b_us;
}

static uint64_t earliest_slice_us(void)
{
	return later(sandbox.share.ready_us, sandbox.health.start_us);
}

static void apply_failure_policy(void)
{
	bool passes = cna_settings()->pass_on_failure;

	cna_interlock_allow(passes ? CNA_FRAMES_PER_RUN : 0U);
	if (passes && t_queue_is_full(T_QUEUE_TRUSTED)) {
		drop_waiting_frames();
	}
}

static bool can_preempt(void)
{
	return ((cna_settings()->missing_protections & CNA_PROTECT_TICK) ==
		0U) &&
	       cna_port_timer_works();
}

/* Gives the service a slice if it may have one. */
static uint64_t offer_slice(uint64_t tick_us)
{
	uint64_t wanted_us = CNA_RUN_SOON;
	uint64_t now_us = cna_port_now_us();

	if ((now_us >= earliest_slice_us()) &&
	    (tick_us >= sandbox.share.rested_us)) {
		wanted_us = run_slice(now_us);
	}
	if (sandbox_health_keeps_failing(&sandbox.health)) {
		apply_failure_policy();
	} else if (cna_interlock_left() == 0U) {
		wanted_us = CNA_RUN_SOON;
	}
	return later(wanted_us, earliest_slice_us());
}

struct t_turn t_runner_take_turn(uint64_t tick_us)
{
	uint64_t wanted_us = CNA_RUN_SOON;

	/* guard: no-timer-no-slice */
	if (can_preempt()) {
		wanted_us = offer_slice(tick_us);
	} else {
		/* Nothing would take the core back. G3 now stops Linux. */
		cna_count(CNA_COUNT_SERVICE_NO_TIMER, 1U);
	}
	return (struct t_turn){ wanted_us, cna_interlock_left() == 0U };
}
