/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The runner of a service at S-EL0: its slices, its restarts, and G3. */

#include "cna_counters.h"
#include "cna_interlock.h"
#include "cna_limits.h"
#include "cna_settings.h"
#include "sandbox_health.h"
#include "sandbox_share.h"
#include "sandbox_task.h"
#include "t_mmio.h"
#include "t_queue.h"
#include "t_run.h"
#include "t_rx.h"

/* Half of the NIC's ring lasts 172 us, so in a flood a slice comes in parts. */
#define FLOOD_PART_US 100U
/* A slice in Linux's call may begin just as a tick would have made room. */
/* guard: first-part-short */
#define FIRST_PART_US 10U
#define PARTS_MAX     8U
/* What is not the service's own time can draw a slice out to this. */
#define STAY_MAX_US   700U

/* It belongs to the core whose turn it is, with or without the lock. */
static struct {
	struct sandbox_task task;
	struct sandbox_share share;
	struct sandbox_health health;
	uint32_t owed_us; /* to the service, for Linux's last allowance */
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
	/* guard: drop-only-when-failing */
	if (sandbox_health_keeps_failing(&sandbox.health)) {
		drop_waiting_frames();
	}
	sandbox_task_reset(&sandbox.task);
	sandbox.in_run = false;
	/* Or the tick would hurry for it all through a pause. */
	t_run_begin();
}

/* Returns the time that it took, less its waits for other cores' calls. */
static uint64_t run_part(struct sandbox_slice *slice, uint32_t part_us)
{
	uint64_t start_us = cna_port_now_us();
	uint64_t earlier_waits_us = cna_port_lock_waits_us();
	uint64_t waited_us;

	cna_port_unlock();
	sandbox_task_run(&sandbox.task, part_us, slice);
	cna_port_lock();

	/* guard: waits-not-charged */
	waited_us = cna_port_lock_waits_us() - earlier_waits_us;
	/* The two clocks are rounded apart. */
	return cna_max64(cna_port_now_us() - start_us, waited_us) - waited_us;
}

/* Returns how much of the slice was the service's own time. */
static uint64_t run_parts(struct sandbox_slice *slice, uint64_t start_us)
{
	uint64_t now_us = start_us;
	uint64_t used_us = 0U;

	for (uint32_t i = 0U; i < PARTS_MAX; i++) {
		uint32_t part_us =
			cna_min(SANDBOX_SLICE_US - (uint32_t)used_us,
				STAY_MAX_US - (uint32_t)(now_us - start_us));

		/* guard: slice-in-parts */
		if (t_rx_is_flooded(now_us)) {
			part_us = cna_min(part_us, (i == 0U) ? FIRST_PART_US
							     : FLOOD_PART_US);
		}
		used_us += run_part(slice, part_us);
		/* guard: room-in-slices */
		t_rx_make_room(t_mmio_linux_started());
		now_us = cna_port_now_us();
		if ((slice->end != SANDBOX_TIME_UP) ||
		    (used_us >= SANDBOX_SLICE_US) ||
		    /* guard: stay-bounded */
		    (now_us - start_us >= STAY_MAX_US)) {
			break;
		}
	}
	return used_us;
}

/* Returns when the service wants to go on. */
static uint64_t run_slice(uint64_t start_us)
{
	struct sandbox_progress progress;
	struct sandbox_slice slice = { .wanted_us = CNA_RUN_SOON };
	struct t_run before;
	uint64_t used_us;
	uint64_t now_us;

	if (!sandbox.in_run) {
		t_run_begin();
	}
	/* G3: for each allowance it has a whole slice, if it wants one. */
	/* guard: failing-earns-nothing */
	if (!sandbox_health_keeps_failing(&sandbox.health) &&
	    /* guard: allowance-paid-for */
	    (sandbox.owed_us == 0U)) {
		cna_interlock_allow(CNA_FRAMES_PER_RUN);
		sandbox.owed_us = SANDBOX_SLICE_US;
	}
	cna_count(CNA_COUNT_SERVICE_RUNS, 1U);
	progress.frames_waited = !t_queue_is_empty(T_QUEUE_TRUSTED);
	before = t_run_so_far();

	used_us = run_parts(&slice, start_us);
	now_us = cna_port_now_us();
	sandbox_share_charge(&sandbox.share, start_us, now_us, used_us);
	cna_count(CNA_COUNT_SERVICE_CPU_US, used_us);
	progress.given_us = SANDBOX_SLICE_US;
	/* guard: short-slice-counts-short */
	if ((slice.end == SANDBOX_TIME_UP) && (used_us < SANDBOX_SLICE_US)) {
		progress.given_us = (uint32_t)used_us;
	}
	sandbox.owed_us -= cna_min(sandbox.owed_us, progress.given_us);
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
	} else if (!progress.finished_run) {
		cna_count(CNA_COUNT_SERVICE_PREEMPTIONS, 1U);
	}
	return slice.wanted_us;
}

static uint64_t earliest_slice_us(void)
{
	return cna_max64(sandbox.share.ready_us, sandbox.health.start_us);
}

static void apply_failure_policy(void)
{
	/* guard: pass-is-configured */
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
	/* guard: policy-only-when-failing */
	if (sandbox_health_keeps_failing(&sandbox.health)) {
		apply_failure_policy();
	} else if (cna_interlock_left() == 0U) {
		wanted_us = CNA_RUN_SOON;
	}
	return cna_max64(wanted_us, earliest_slice_us());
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
