/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* T-Timer's two entries: the tick, and the end of a call that moved frames. */

#include "model/model.h"

#include "t_mmio.h"
#include "t_rx.h"

static bool polled;

/* Any step that keeps the invariant, as tick_steps.c shows these two to be. */
static void any_step(void)
{
	cna_port_unlock();
	cna_port_lock();
	polled = true;
}

#define t_rx_poll(cna)		   any_step()
#define t_link_follow(cna, now_us) any_step()
#include "t_timer.c" /* NOLINT(bugprone-suspicious-include): for the above */

void prove_tick(void)
{
	model_start(FROM_ANY_STATE);
	cna_tick();

	CHECK(history.timer_armed, "G6: every tick sets the next");
	CHECK(IMPLIES(polled, history.after.timer.service_running) &&
		      !schedule_run_is_owed(),
	      "G6: a tick that is due runs the service");

	COVER(history.service_runs != 0U, "the service runs");
	COVER(polled && (history.service_runs == 0U),
	      "the service is running on another core");
}

void prove_after_call(void)
{
	bool received = nondet_flag();
	bool spent;
	bool frames_wait;
	struct cna *cna;

	model_start(FROM_ANY_STATE);
	cna = cna_lock();
	spent = cna->timer.linux_frames == CNA_FRAMES_PER_RUN;
	frames_wait = received && !t_queue_is_empty(&cna->rx.trusted);
	t_timer_after_call(cna, received);
	cna_unlock(cna);

	CHECK(IMPLIES(spent, history.after.timer.service_running),
	      "G3: the call that spends the allowance runs the service");
	CHECK(IMPLIES(frames_wait, history.after.timer.service_running),
	      "G2: a receive call that finds trusted frames runs the service");
	CHECK(!schedule_run_is_owed(), "G3: a run that is counted takes place");

	COVER(polled && (history.service_runs != 0U),
	      "sending alone polls the ring and runs the service");
	COVER(frames_wait && !spent && (history.service_runs != 0U),
	      "a trusted frame runs the service");
}
