/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Whose turn it is: the service's slices, its restarts, and Linux's traffic. */

#include <string.h>

#include "sandbox.h"
#include "sandbox_health.h"
#include "sandbox_share.h"
#include "sandbox_task.h"
#include "t_queue.h"
#include "t_timer.h"

/* It belongs to the core whose turn it is, with or without the lock. */
static struct {
	struct sandbox_task task;
	struct sandbox_share share;
	struct sandbox_health health;
	bool in_run;
} sandbox;

void sandbox_init(void)
{
	(void)memset(&sandbox, 0, sizeof(sandbox));
	sandbox.task.memory = cna_port_sandbox_init();
	sandbox_task_reset(&sandbox.task);
	while (!sandbox_task_is_loaded(&sandbox.task)) {
		sandbox_task_load_some(&sandbox.task);
	}
}

static void drop_waiting_frames(struct cna *cna)
{
	struct t_queue *queue = &cna->rx.trusted;

	cna->counters[CNA_COUNT_SERVICE_DROPPED] +=
		queue->pushed - queue->popped;
	queue->popped = queue->pushed;
}

static void restart(struct cna *cna, enum cna_counter reason, uint64_t now_us)
{
	cna->counters[reason]++;
	cna->counters[CNA_COUNT_SERVICE_RESTARTS]++;
	sandbox_health_note_failure(&sandbox.health,
				    reason == CNA_COUNT_SERVICE_STALLS, now_us);
	/* They may be why it fails, and each would cost another pause. */
	if (sandbox_health_keeps_failing(&sandbox.health)) {
		drop_waiting_frames(cna);
	}
	sandbox_task_reset(&sandbox.task);
	sandbox.in_run = false;
	/* Or the tick would hurry for it all through a pause. */
	cna->timer.service_received = 0U;
}

static void begin_slice(struct cna *cna)
{
	if (!sandbox.in_run) {
		cna->timer.service_received = 0U;
		cna->timer.service_sent = 0U;
	}
	/* G3: the service now has a whole slice, if it wants one. */
	if (!sandbox_health_keeps_failing(&sandbox.health)) {
		cna->timer.linux_frames = 0U;
	}
	cna->counters[CNA_COUNT_SERVICE_RUNS]++;
}

/* Returns when the service wants to go on. */
static uint64_t run_slice(struct cna *cna)
{
	const struct t_timer *timer = &cna->timer;
	struct sandbox_progress progress;
	struct sandbox_slice slice;
	uint32_t received;
	uint32_t sent;
	uint64_t now_us;

	begin_slice(cna);
	progress.frames_waited = !t_queue_is_empty(&cna->rx.trusted);
	received = timer->service_received;
	sent = timer->service_sent;

	cna_unlock(cna);
	slice = sandbox_task_run(&sandbox.task, SANDBOX_SLICE_US);
	(void)cna_lock();

	now_us = cna_port_now_us();
	progress.took_frames = timer->service_received != received;
	progress.could_not_send = slice.send_refused && (sent < CNA_BATCH) &&
				  (timer->service_sent == sent);
	progress.finished_run = slice.end == SANDBOX_FINISHED_RUN;
	sandbox.in_run = !progress.finished_run;
	cna->counters[CNA_COUNT_SERVICE_BAD_CALLS] += slice.bad_calls;

	if (slice.end == SANDBOX_FAULTED) {
		restart(cna, CNA_COUNT_SERVICE_FAULTS, now_us);
	} else if (sandbox_health_has_stalled(&sandbox.health, &progress,
					      now_us)) {
		restart(cna, CNA_COUNT_SERVICE_STALLS, now_us);
		return CNA_RUN_SOON;
	} else if (slice.end == SANDBOX_PREEMPTED) {
		cna->counters[CNA_COUNT_SERVICE_PREEMPTIONS]++;
	}
	return slice.wanted_us;
}

static uint64_t spend_share(struct cna *cna, uint64_t start_us)
{
	uint64_t wanted_us = CNA_RUN_SOON;
	uint64_t used_us;

	if (sandbox_task_is_loaded(&sandbox.task)) {
		wanted_us = run_slice(cna);
	} else {
		cna_unlock(cna);
		sandbox_task_load_some(&sandbox.task);
		(void)cna_lock();
	}
	used_us = cna_port_now_us() - start_us;
	sandbox_share_charge(&sandbox.share, start_us, used_us);
	cna->counters[CNA_COUNT_SERVICE_CPU_US] += used_us;
	return wanted_us;
}

static uint64_t later(uint64_t a_us, uint64_t b_us)
{
	return (a_us > b_us) ? a_us : b_us;
}

static uint64_t earliest_slice_us(void)
{
	return later(sandbox.share.ready_us, sandbox.health.start_us);
}

static void apply_failure_policy(struct cna *cna)
{
	if (CNA_CFG_PASS_ON_FAILURE == 0) {
		cna->timer.linux_frames = CNA_FRAMES_PER_RUN;
		return;
	}
	cna->timer.linux_frames = 0U;
	if (t_queue_is_full(&cna->rx.trusted)) {
		drop_waiting_frames(cna);
	}
}

static bool can_preempt(const struct cna *cna)
{
	return ((cna->setup.missing_protections & CNA_PROTECT_TICK) == 0U) &&
	       cna_port_timer_works();
}

uint64_t sandbox_take_turn(struct cna *cna, uint64_t tick_us)
{
	uint64_t wanted_us = CNA_RUN_SOON;
	uint64_t now_us;

	/* Nothing would take the core back. G3 now stops Linux's traffic. */
	if (!can_preempt(cna)) {
		cna->counters[CNA_COUNT_SERVICE_NO_TIMER]++;
		return CNA_RUN_SOON;
	}
	now_us = cna_port_now_us();
	if ((now_us >= earliest_slice_us()) &&
	    (tick_us >= sandbox.share.rested_us)) {
		wanted_us = spend_share(cna, now_us);
	}
	if (sandbox_health_keeps_failing(&sandbox.health)) {
		apply_failure_policy(cna);
	} else if (!t_timer_linux_may_move(cna)) {
		wanted_us = CNA_RUN_SOON;
	}
	return later(wanted_us, earliest_slice_us());
}
