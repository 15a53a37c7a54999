/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* T-Timer's two entries: the tick, and the end of a call that moved frames. */

#include "model/model.h"

#include "cna_interlock.h"

void prove_tick(void)
{
	model_start(FROM_ANY_STATE);
	cna_tick();

	CHECK(history.timer_armed, "G6: every tick sets the next");
	CHECK(IMPLIES(schedule_polled, history.after.service_running) &&
		      !schedule_run_is_owed(),
	      "G6: a tick that is due runs the service");

	COVER(history.service_runs != 0U, "the service runs");
	COVER(schedule_polled && (history.service_runs == 0U),
	      "the service is running on another core");
}

void prove_after_call(void)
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

	CHECK(IMPLIES(spent, history.after.service_running),
	      "G3: the call that spends the allowance runs the service");
	CHECK(IMPLIES(frames_wait, history.after.service_running),
	      "G2: a receive call that finds trusted frames runs the service");
	CHECK(!schedule_run_is_owed(), "G3: a run that is counted takes place");

	COVER(schedule_polled && (history.service_runs != 0U),
	      "sending alone polls the ring and runs the service");
	COVER(frames_wait && !spent && (history.service_runs != 0U),
	      "a trusted frame runs the service");
}
