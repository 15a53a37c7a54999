/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Restarts. The guest checks at each one that it starts from nothing. */

#include "system.h"

static uint64_t restarts(void)
{
	return counter(CNA_COUNT_SERVICE_RESTARTS);
}

/* Returns how long it took. */
static uint64_t run_to_restart(uint64_t number)
{
	uint64_t start_us = board.now_us;

	while (restarts() < number) {
		assert_true(board.now_us - start_us < 20 * SECOND_US);
		run_for(1);
	}
	return board.now_us - start_us;
}

static void keep_failing(void)
{
	guest.faults_to_come = UINT_MAX;
	(void)run_to_restart(3);
}

/* How many of Linux's frames leave in that time, of more than G3 allows. */
static unsigned int linux_sends(uint64_t us)
{
	unsigned int before = nic.tx[LINUX_RING].frames;

	queue_linux_frames(400 - driver_pending(&eth0));
	(void)driver_flush(&eth0);
	run_for(us);
	return nic.tx[LINUX_RING].frames - before;
}

TEST(a_fault_restarts_the_service_and_loses_no_frame)
{
	guest.faults_to_come = 1;
	arrive_for_service(100);
	assert_int_equal(linux_sends(2 * SLOWEST_US), 400);
	assert_int_equal(guest.lives, 2);
	assert_int_equal(counter(CNA_COUNT_SERVICE_FAULTS), 1);
	assert_int_equal(counter(CNA_COUNT_SERVICE_STALLS), 0);
	assert_int_equal(restarts(), 1);
	referee_check_all_delivered();
}

TEST(a_service_that_stops_draining_is_restarted_and_linux_resumes)
{
	guest.stalled = true;
	arrive_for_service(QUEUE_SLOTS);
	run_for(SECOND_US);
	assert_true(arrive(frame_udp(&PEER, &LINUX, 60), FOR_LINUX));
	assert_in_range(run_to_restart(1), SECOND_US * 9 / 10,
			SECOND_US * 11 / 10);
	assert_int_equal(counter(CNA_COUNT_SERVICE_STALLS), 1);
	assert_int_equal(eth0.received, 0);

	guest.stalled = false;
	run_for(SECOND_US / 10);
	assert_int_equal(eth0.received, 1);
	referee_check_all_delivered();
}

TEST(an_endless_loop_answers_for_the_time_that_it_was_given)
{
	guest.work_us = NEVER;
	run_for(3 * SECOND_US);
	assert_int_equal(restarts(), 0);
	guest.used_us = 0;
	arrive_for_service(1);
	(void)run_to_restart(1);
	assert_in_range(guest.used_us, 2 * SECOND_US, 2 * SECOND_US + 2000);
}

TEST(a_flood_does_not_get_a_slow_service_restarted)
{
	configure(5, false);
	guest.work_us = SECOND_US / 6;
	flood_for(7 * SECOND_US);
	assert_int_equal(restarts(), 0);
	assert_int_equal(guest.received, 3 * 32);
}

TEST(a_service_that_cannot_send_is_not_to_blame)
{
	guest.echoes = true;
	nic.tx[TRUSTED_RING].starved = true;
	flood_for(5 * SECOND_US);
	assert_int_equal(guest.received, 256 + 1);
	assert_int_equal(restarts(), 0);
}

TEST(failures_that_are_far_apart_never_hold_linux)
{
	for (unsigned int i = 1; i <= 5; i++) {
		guest.faults_to_come = 1;
		(void)run_to_restart(i);
		assert_int_equal(linux_sends(SECOND_US * 31 / 10), 400);
	}
}

TEST(a_service_that_keeps_failing_holds_linux_until_it_is_well)
{
	keep_failing();
	assert_true(arrive(frame_udp(&PEER, &LINUX, 60), FOR_LINUX));
	assert_int_equal(linux_sends(SECOND_US * 11 / 2), 0);
	assert_int_equal(restarts(), 3 + 5);

	guest.faults_to_come = 0;
	assert_int_equal(linux_sends(3 * SECOND_US), 0);
	assert_int_equal(eth0.received, 0);
	assert_int_equal(linux_sends(SECOND_US), 400);
	referee_check_all_delivered();
}

TEST(a_quiet_wire_does_not_clear_a_service_that_stalls)
{
	guest_dismiss_referee();
	guest.stalled = true;
	arrive_for_service(5);
	(void)run_to_restart(3);
	assert_int_equal(counter(CNA_COUNT_SERVICE_DROPPED), 5);
	assert_int_equal(linux_sends(10 * SECOND_US), 0);

	guest.stalled = false;
	arrive_for_service(1);
	assert_int_equal(linux_sends(SECOND_US / 10), 400);
}

TEST(pass_lets_linux_by_a_service_that_keeps_failing)
{
	configure(25, true);
	keep_failing();
	guest_dismiss_referee();
	assert_int_equal(linux_sends(SLOWEST_US), 400);

	/* Not even a full T-Queue is in its way. */
	board.interrupt = NULL;
	arrive_for_service(QUEUE_SLOTS);
	run_for(SECOND_US / 2);
	assert_int_equal(counter(CNA_COUNT_SERVICE_DROPPED), QUEUE_SLOTS);
	assert_true(arrive(frame_udp(&PEER, &LINUX, 60), FOR_LINUX));
	assert_int_equal(smc(CNA_SMC_RECEIVE, driver_rx_ring(&eth0),
			     DRIVER_RX_SLOTS, 0, 1),
			 CNA_OK);
	assert_int_equal(board.result, 1);
}

TEST(pass_does_not_let_linux_by_without_a_timer)
{
	configure(25, true);
	keep_failing();
	guest.timer_stopped = true;
	assert_int_equal(linux_sends(SECOND_US / 10), G3_FRAMES);
}
