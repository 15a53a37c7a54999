/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The clock, the timer and the service's runs (G3). */

#include "model.h"

#include "t_link.h"
#include "t_rx.h"

bool schedule_polled;

/* Any step that keeps the invariant, as tick_steps.c shows these to be. */
static void any_step(void)
{
	cna_port_unlock();
	cna_port_lock();
	schedule_polled = true;
}

/* The cast keeps clang-tidy from seeing two equal branches in the tick. */
#define t_rx_poll(linux_started)      any_step()
#define t_rx_make_room(linux_started) (void)any_step()
#define t_link_follow(now_us)	      any_step()
#define t_timer_after_call	      schedule_after_call
/* NOLINTBEGIN(bugprone-suspicious-include): for their state */
#include "cna_interlock.c"
#include "t_run.c"
#include "t_timer.c"
/* NOLINTEND(bugprone-suspicious-include) */
#undef t_timer_after_call

#include "unchecked.h"

#define FASTEST_US (cna_settings()->fastest_us)
#define SLOWEST_US (cna_settings()->slowest_us)

static uint8_t moved; /* Linux's frames since its last allowance */
static bool running_here;
static bool running_elsewhere;
static bool run_is_owed; /* begun under the lock, and not yet called */

void schedule_state(enum visit visit)
{
	STATE(visit, frames_left);
	STATE(visit, run);
	STATE(visit, timer);
}

void schedule_summarise(struct summary *summary)
{
	summary->service_running = timer.service_running;
}

/* timer.c takes the call from here, from any state that the unlock allows. */
void t_timer_after_call(bool received)
{
	history.reached_timer = true;
}

/* All that a runner may rely on: the lock, and no other turn under way. */
struct t_turn schedule_take_turn(uint64_t tick_us)
{
	struct t_turn taken;

	ASSUME(!timer.service_running);
	timer.service_running = true;
	taken = t_runner_take_turn(tick_us);
	timer.service_running = false;
	return taken;
}

void schedule_enter_service(void)
{
	running_here = true;
}

void schedule_havoc(void)
{
	moved = nondet_u8();
	running_elsewhere = !running_here && nondet_flag();
	ASSUME(IMPLIES(running_here, timer.service_running));
}

/*
 * Back from the service, this core's run lasts until it has the lock again. It
 * may then go on with another part, for which Linux is allowed nothing more.
 */
void schedule_release(void)
{
	if (history.service_runs != 0U) {
		running_here = timer.service_running;
		run_is_owed = running_here;
	} else if (timer.service_running && !running_here &&
		   !running_elsewhere) {
		running_here = true;
		run_is_owed = true;
		if (runner_earns_allowance()) {
			moved = 0U;
		}
	}
}

void schedule_invariant(enum role role)
{
	INVARIANT(role,
		  timer.service_running == (running_here || running_elsewhere),
		  "the core knows whether the service is running");
	INVARIANT(role,
		  (frames_left <= CNA_FRAMES_PER_RUN) &&
			  (moved + frames_left <= CNA_FRAMES_PER_RUN),
		  "G3: every frame that Linux moves is counted");
	INVARIANT(role, (run.received <= CNA_BATCH) && (run.sent <= CNA_BATCH),
		  "one run moves at most a batch each way");
	INVARIANT(role,
		  (timer.interval_us >= FASTEST_US) &&
			  (timer.interval_us <= SLOWEST_US),
		  "the tick's interval is within its limits");
}

void schedule_linux_moves_frame(void)
{
	moved++;
	CHECK(moved <= CNA_FRAMES_PER_RUN,
	      "G3: Linux moves a bounded number of frames between runs");
}

bool schedule_run_is_owed(void)
{
	return run_is_owed;
}

/* What the service and other cores do meanwhile is in the next lock's havoc. */
void schedule_service_runs(void)
{
	CHECK(run_is_owed, "the service runs unlocked, on one core at a time");
	run_is_owed = false;
	history.service_runs++;
}

/* Linux's frames are counted afresh, as if a run had begun. */
void schedule_waive_g3(void)
{
	moved = 0U;
}

/* The clock may stop or go backwards. */
uint64_t cna_port_now_us(void)
{
	return nondet_u64() >> 1;
}

void cna_port_arm_timer(uint32_t delay_us)
{
	CHECK((delay_us >= FASTEST_US) && (delay_us <= SLOWEST_US),
	      "the timer is set within the configured rates");
	history.timer_armed = true;
}
