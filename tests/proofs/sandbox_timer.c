/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * The sandbox's scheduler, alone and behind T-Timer's two entries. The model
 * states G2 and G3, and runners/sandboxed.c the exceptions.
 */

#include "model/model.h"
#include "model/runners/sandboxed.h"

#include "cna_interlock.h"

static bool had_slice(void)
{
	return history.service_runs != 0U;
}

/* With no slice, the entry may only have found another core's under way. */
static bool offered_turn(void)
{
	return turn_was_taken() || history.after.service_running;
}

/* The scheduler alone, called as T-Timer calls it. */
void prove_sandbox_turn(void)
{
	struct t_turn taken;

	model_start(FROM_ANY_STATE);
	cna_port_lock();
	taken = schedule_take_turn(nondet_u64());
	cna_port_unlock();

	CHECK(!schedule_run_is_owed(),
	      "G3: a slice that is counted takes place");
	CHECK(taken.holds_linux == (cna_interlock_left() == 0U),
	      "Linux is woken if it may go on");

	COVER(turn.timer_stopped, "the timer has stopped");
	COVER(turn.waived && !had_slice() && (turn.dropped != 0U),
	      "a waiver with no slice drops a full T-Queue");
	COVER(turn.held && turn.restarted && !turn.faulted &&
		      (turn.dropped != 0U),
	      "a stall stops Linux, and drops what waited");
	COVER((history.service_runs > 1U) && turn.faulted,
	      "a fault in a slice's second part");
	COVER((history.service_runs > 1U) && turn.cut_short,
	      "two parts are not yet a whole slice");
	COVER(turn.recovered, "a failing service recovers");
}

void prove_sandbox_tick(void)
{
	model_start(FROM_ANY_STATE);
	cna_tick();

	CHECK(history.timer_armed, "G6: every tick sets the next");
	CHECK(IMPLIES(schedule_polled, offered_turn()),
	      "G6: a tick that is due gives the scheduler a turn");
	CHECK(!schedule_run_is_owed(),
	      "G3: a slice that is counted takes place");

	COVER(had_slice() && turn.waived, "a slice ends in a waiver");
	COVER(schedule_polled && !turn_was_taken(),
	      "a slice is under way on another core");
}

void prove_sandbox_after_call(void)
{
	bool received = nondet_flag();
	bool spent;
	bool frames_wait;

	model_start(FROM_ANY_STATE);
	cna_port_lock();
	spent = cna_interlock_left() == 0U;
	frames_wait = received && !t_queue_is_empty(T_QUEUE_TRUSTED);
	schedule_after_call(received);
	cna_port_unlock();

	CHECK(IMPLIES(spent, offered_turn()),
	      "G3: the call that spends the allowance offers a slice");
	CHECK(IMPLIES(frames_wait, offered_turn()),
	      "G2: a receive call that finds trusted frames offers a slice");
	CHECK(!schedule_run_is_owed(),
	      "G3: a slice that is counted takes place");

	COVER(schedule_polled && had_slice(),
	      "sending alone polls the ring and runs a slice");
	COVER(spent && turn.timer_works && !had_slice() && !turn.waived &&
		      !turn.held,
	      "the service has used its share, and Linux waits");
	COVER(turn.waived && !had_slice(), "a waiver with no slice");
}
