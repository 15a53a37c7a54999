/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* How much of a core the service gets, and what that means for Linux. */

#include "system.h"

#define SLICE_US 500U
#define BURST_US 2000U

TEST(a_busy_service_gets_its_share_and_no_more)
{
	const unsigned int percents[] = { 5, 25, 33, 80 };

	for (size_t i = 0; i < ARRAY_SIZE(percents); i++) {
		uint64_t share_us = percents[i] * (SECOND_US / 100);

		before_each_test();
		configure(percents[i], false);
		guest.work_us = NEVER;
		board_tick();
		guest.used_us = 0;
		run_for(SECOND_US);
		assert_in_range(guest.used_us, share_us * 98 / 100,
				share_us + BURST_US);
	}
}

TEST(a_long_idle_time_saves_up_only_a_short_burst)
{
	run_for(10 * SECOND_US);
	guest.work_us = NEVER;
	guest.used_us = 0;
	while (guest.used_us == 0) {
		board_tick();
	}
	run_for(20000);
	assert_in_range(guest.used_us, 20000 / 4,
			20000 / 4 + BURST_US + SLICE_US);
}

TEST(linuxs_calls_cannot_raise_the_share)
{
	uint64_t end_us = board.now_us + SECOND_US / 10;

	guest.work_us = NEVER;
	guest.stalled = true;
	guest.used_us = 0;
	arrive_for_service(1);
	while (board.now_us < end_us) {
		assert_int_equal(driver_receive(&eth0, 1), CNA_OK);
		board.now_us += 10;
	}
	assert_in_range(guest.used_us, SECOND_US / 41,
			SECOND_US / 40 + BURST_US);
}

TEST(a_preempted_run_goes_on_where_it_stopped)
{
	uint64_t cpu_us = counter(CNA_COUNT_SERVICE_CPU_US);

	guest.work_us = 10 * SLICE_US;
	guest.used_us = 0;
	guest.disturbances_to_come = 3;
	while (guest.used_us < guest.work_us) {
		board_tick();
	}
	assert_int_equal(counter(CNA_COUNT_SERVICE_PREEMPTIONS), 9);
	assert_int_equal(counter(CNA_COUNT_SERVICE_CPU_US) - cpu_us,
			 guest.work_us);
	assert_int_equal(guest.lives, 1);
}

TEST(a_tick_right_after_a_slice_in_a_call_adds_no_second_slice)
{
	unsigned int slices = guest.slices;

	guest.work_us = NEVER;
	arrive_for_service(1);
	/* Every core's tick falls due during the slice. */
	board.now_us += 2 * SLOWEST_US;
	assert_int_equal(driver_receive(&eth0, 1), CNA_OK);
	assert_int_equal(guest.slices, slices + 1);
	board_tick();
	assert_int_equal(board.now_us, guest.slice_ended_us);
	assert_int_equal(guest.slices, slices + 1);
	run_for(SLICE_US);
	assert_true(guest.slices > slices + 1);
}

TEST(linux_waits_for_a_service_that_has_used_up_its_share)
{
	unsigned int slices;

	configure(5, false);
	guest.work_us = NEVER;
	run_for(SECOND_US / 10);
	for (slices = guest.slices; guest.slices == slices;) {
		board_tick();
	}
	queue_linux_frames(G3_FRAMES + 100);
	while (driver_flush(&eth0) != CNA_OK && nic_transmit(UINT_MAX) > 0) {
	}
	assert_int_equal(driver_pending(&eth0), 100);
	assert_int_equal(guest.slices, slices + 1);

	run_for(3 * SLOWEST_US);
	assert_int_equal(driver_pending(&eth0), 0);
	referee_check_all_delivered();
}

TEST(the_nics_ring_is_kept_clear_while_a_frame_waits_for_a_long_run)
{
	const struct frame frame = frame_udp(&PEER, &LINUX, 100);
	uint64_t sent_us;

	guest_dismiss_referee();
	board.interrupt = NULL;
	guest.work_us = NEVER;
	run_for(2 * SLOWEST_US);
	arrive_for_service(1);
	/* 100,000 frames a second, for a Linux that has hung. */
	sent_us = board.now_us;
	while (counter(CNA_COUNT_RX_UNREAD) < 5000) {
		run_for(1);
		for (; sent_us < board.now_us; sent_us += 10) {
			assert_true(nic_receive(&frame));
		}
	}
}

TEST(without_a_timer_there_is_no_slice_and_linux_stops)
{
	unsigned int slices = guest.slices;

	guest.timer_stopped = true;
	queue_linux_frames(G3_FRAMES + 100);
	(void)driver_flush(&eth0);
	run_for(SECOND_US / 10);
	assert_int_equal(driver_pending(&eth0), 100);
	assert_int_equal(guest.slices, slices);
	assert_true(counter(CNA_COUNT_SERVICE_NO_TIMER) > 0);

	guest.timer_stopped = false;
	run_for(SLOWEST_US);
	assert_int_equal(driver_pending(&eth0), 0);
	assert_int_equal(counter(CNA_COUNT_SERVICE_RESTARTS), 0);
}

TEST(a_tick_that_failed_the_self_check_is_no_timer)
{
	board_power_on();
	guest_reset();
	board.setup.missing_protections = CNA_PROTECT_TICK;
	assert_true(board_boot(CORES));
	run_for(SECOND_US / 10);
	assert_int_equal(guest.slices, 0);
}

TEST(a_slice_of_endless_calls_ends_though_time_stands_still)
{
	guest.polls_the_clock = true;
	while (counter(CNA_COUNT_SERVICE_PREEMPTIONS) == 0) {
		board_tick();
	}
	assert_int_equal(guest.slice_ended_us, board.now_us);
}
