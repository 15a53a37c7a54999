/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * A service in the sandbox: what its scheduler may do to G2 and G3.
 *
 * Linux gets an allowance as a slice starts, and then owes the service a whole
 * slice. It gets no other until it has paid.
 *
 * The service is failing from its third failure until it has recovered. A turn
 * that ends with it failing, under on_failure = "pass" and with a timer that
 * works, is a waiver. Nothing else lets Linux go on without a slice.
 */

#include "model/model.h"

#include "t_rx.h"

/* It follows a lock at once, and tick_steps.c shows that it keeps the
 * invariant. */
#define t_rx_make_room(linux_started) check_locked()
#include "sandbox.c" /* NOLINT(bugprone-suspicious-include): for its state */

#include "model/runners/sandboxed.h"
#include "model/unchecked.h"

#define SLICE_US 500U
#define FAILING	 3U
/* Each starts from any state, so more would show nothing new. */
#define PARTS	 2U

struct turn turn;
static enum sandbox_slice_end last_end;

static struct {
	uint32_t failures;
	uint32_t owed_us;
	uint64_t dropped;
	uint64_t cpu_us;
} at_lock;

struct sandbox_slice nondet_slice(void);

static bool is_failing(void)
{
	return sandbox.health.failures == FAILING;
}

static bool tick_is_secure(void)
{
	return (cna_settings()->missing_protections & CNA_PROTECT_TICK) == 0U;
}

const struct cna_sandbox_memory *cna_port_sandbox_init(void)
{
	return NULL;
}

bool cna_port_timer_works(void)
{
	bool works = nondet_flag();

	check_locked();
	turn.timer_works = works && tick_is_secure();
	turn.timer_stopped = !works;
	return works;
}

uint64_t cna_port_lock_waits_us(void)
{
	return nondet_u64();
}

/* Any end. Its calls, like other cores' entries, are in the next havoc. */
void sandbox_task_run(struct sandbox_task *task, uint32_t part_us,
		      struct sandbox_slice *slice)
{
	bool is_first = history.service_runs == 0U;

	CHECK(turn.timer_works, "a slice starts only if a timer will end it");
	CHECK((part_us != 0U) && (part_us <= SLICE_US),
	      "a part lasts from 1 to 500 us");
	CHECK(is_first || (last_end == SANDBOX_TIME_UP),
	      "only a part that the timer ended has a sequel");
	ASSUME(history.service_runs < PARTS);
	schedule_service_runs();
	*slice = nondet_slice();
	last_end = slice->end;
	turn.faulted = last_end == SANDBOX_FAULTED;
}

void sandbox_task_reset(struct sandbox_task *task)
{
	turn.restarted = history.service_runs != 0U;
}

void runner_state(enum visit visit)
{
	STATE(visit, sandbox);
}

void runner_note_lock(void)
{
	at_lock.failures = sandbox.health.failures;
	at_lock.owed_us = sandbox.owed_us;
	at_lock.cpu_us = cna_counters()[CNA_COUNT_SERVICE_CPU_US];
	at_lock.dropped = cna_counters()[CNA_COUNT_SERVICE_DROPPED];
}

static void check_failures(void)
{
	uint32_t before = at_lock.failures;
	uint32_t after = sandbox.health.failures;

	CHECK(IMPLIES(turn.faulted, turn.restarted), "a fault is a failure");
	CHECK(IMPLIES(turn.restarted, turn.faulted || turn.frames_waited),
	      "no other failure is found unless frames waited");
	if (turn.restarted) {
		CHECK(after == cna_min(before + 1U, FAILING),
		      "a failure counts once");
	} else {
		CHECK((after == before) ||
			      ((after == 0U) && (history.service_runs != 0U)),
		      "only a slice without a failure is a recovery");
	}
	turn.recovered = (before == FAILING) && (after == 0U);
}

bool runner_earns_allowance(void)
{
	turn.allowed = (at_lock.owed_us == 0U) && !is_failing();
	return turn.allowed;
}

/* A slice that the timer ends pays with the service's own time. */
static void check_debt(void)
{
	uint64_t used_us =
		cna_counters()[CNA_COUNT_SERVICE_CPU_US] - at_lock.cpu_us;
	uint32_t owed_us = at_lock.owed_us;

	if (history.service_runs == 0U) {
		owed_us = turn.allowed ? SLICE_US : owed_us;
	} else if (!schedule_run_is_owed()) {
		turn.cut_short =
			(last_end == SANDBOX_TIME_UP) && (used_us < owed_us);
		owed_us = turn.cut_short ? owed_us - (uint32_t)used_us : 0U;
	}
	CHECK(sandbox.owed_us == owed_us,
	      "G3: each allowance costs Linux a whole slice");
}

void runner_release(void)
{
	check_failures();
	check_debt();
	if (schedule_run_is_owed()) {
		if (history.service_runs == 0U) {
			turn.frames_waited = !t_queue_is_empty(T_QUEUE_TRUSTED);
		}
	} else if (turn.timer_works && is_failing()) {
		turn.waived = cna_settings()->pass_on_failure;
		turn.held = !turn.waived;
	}
	if (turn.waived) {
		schedule_waive_g3();
		CHECK(cna_interlock_left() == CNA_FRAMES_PER_RUN,
		      "a waiver lets Linux go on");
	}
	if ((turn.restarted && is_failing()) ||
	    (turn.waived && rx_trusted_were_full())) {
		turn.dropped = rx_drop_trusted();
	}
	CHECK(cna_counters()[CNA_COUNT_SERVICE_DROPPED] - at_lock.dropped ==
		      turn.dropped,
	      "G2: trusted frames are dropped only for a failing service");
}

void runner_invariant(enum role role)
{
	INVARIANT(role, sandbox.owed_us <= SLICE_US,
		  "Linux owes at most one slice");
	INVARIANT(role, sandbox.health.failures <= FAILING,
		  "failures are counted up to three");
	INVARIANT(role,
		  IMPLIES(is_failing() && !cna_settings()->pass_on_failure,
			  cna_interlock_left() == 0U),
		  "G3: under hold, a failing service stops Linux");
}

bool turn_was_taken(void)
{
	return turn.timer_works || turn.timer_stopped || !tick_is_secure();
}
