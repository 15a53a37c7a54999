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

/* An endless run of calls, each of which waits for the lock. */
static void contend(uint64_t call_every_us, uint64_t wait_us)
{
	guest_dismiss_referee();
	guest.work_us = NEVER;
	guest.call_every_us = call_every_us;
	board.lock_wait_us = wait_us;
	run_for(2 * SLOWEST_US);
	guest.used_us = 0;
}

TEST(waits_for_the_lock_are_not_taken_from_the_share)
{
	uint64_t cpu_us;

	contend(40, 40);
	cpu_us = counter(CNA_COUNT_SERVICE_CPU_US);
	run_for(SECOND_US);
	assert_in_range(guest.used_us, SECOND_US / 4 * 98 / 100,
			SECOND_US / 4 + BURST_US);
	assert_int_equal(counter(CNA_COUNT_SERVICE_CPU_US) - cpu_us,
			 guest.used_us);
}

/* Returns how long the core was away from Linux. */
static uint64_t next_slice(void)
{
	uint64_t start_us;

	guest.used_us = 0;
	do {
		start_us = NEVER;
		for (unsigned int core = 0; core < CORES; core++) {
			if (board.timers[core] < start_us) {
				start_us = board.timers[core];
			}
		}
		start_us = start_us > board.now_us ? start_us : board.now_us;
		board_tick();
	} while (guest.used_us == 0);
	return board.now_us - start_us;
}

TEST(waits_for_the_lock_are_not_taken_from_the_slice)
{
	contend(100, 20);
	assert_in_range(next_slice(), SLICE_US + 4 * 20, 800);
	assert_int_equal(guest.used_us, SLICE_US);
}

TEST(waits_for_the_lock_keep_no_core_for_1_ms_or_for_good)
{
	uint64_t away_us = 0;
	uint64_t start_us;

	/* Three cores' MDIO transfers, before each of its calls. */
	contend(1, 78);
	start_us = board.now_us;
	for (unsigned int i = 0; i < 100; i++) {
		uint64_t stay_us = next_slice();

		assert_in_range(stay_us, SLICE_US, 1000);
		/* Any tick waits once, before the slice. */
		away_us += stay_us - board.lock_wait_us;
	}
	assert_in_range(away_us, 0, (board.now_us - start_us) * 84 / 100);
}

static struct {
	uint64_t until_us;
	unsigned int lost;
	bool linux_calls; /* just as each tick falls due */
} flood;

/* 64-byte frames for Linux, on 95% of the link. */
static void flood_until_now(void)
{
	const struct frame frame = frame_udp(&PEER, &LINUX, 60);

	for (; flood.until_us + 5 <= board.now_us; flood.until_us += 5) {
		for (unsigned int i = 0; i < 7; i++) {
			flood.lost += !nic_receive(&frame);
		}
	}
}

static void flood_linux_for(uint64_t us)
{
	uint64_t end_us = board.now_us + us;

	flood.lost = 0;
	while (board.now_us < end_us) {
		bool is_due = false;

		flood_until_now();
		for (unsigned int core = 0; core < CORES; core++) {
			is_due = is_due || board.timers[core] <= board.now_us;
		}
		if (is_due && flood.linux_calls) {
			/* With no empty buffer, it takes no frame. */
			driver_rx_descriptor(&eth0, 0)->status = 0;
			(void)driver_receive(&eth0, 1);
		}
		if (is_due) {
			board_tick();
		} else {
			board.now_us += 5;
		}
	}
}

TEST(a_flood_does_not_overflow_the_nics_ring_during_whole_slices)
{
	const struct frame request = frame_udp(&PEER, &TRUSTED, 60);

	for (unsigned int in_calls = 0; in_calls < 2; in_calls++) {
		before_each_test();
		contend(0, 0);
		board.interrupt = NULL;
		/* While it waits, each of Linux's receive calls offers a slice.
		 */
		assert_true(nic_receive(&request));
		guest.meanwhile = flood_until_now;
		flood.until_us = board.now_us;
		flood.linux_calls = in_calls != 0;
		flood_linux_for(3000);
		guest.used_us = 0;
		flood_linux_for(10000);
		assert_int_equal(flood.lost, 0);
		assert_in_range(guest.used_us, 10000 / 4 - SLICE_US,
				10000 / 4 + BURST_US);
	}
}

TEST(g3_linux_gets_its_frames_for_500_us_however_short_the_slices_are)
{
	const struct frame frame = frame_udp(&LINUX, &PEER, 60);
	uint64_t used_us = 0;
	uint64_t slices;

	contend(10, 78);
	board.interrupt = NULL;
	for (unsigned int i = 0; i < 20; i++) {
		board.lock_wait_us = 78;
		(void)next_slice();
		used_us += guest.used_us;
		/* In no time, so these calls give no further slice. */
		board.lock_wait_us = 0;
		while (driver_pending(&eth0) <= G3_FRAMES) {
			assert_true(driver_queue(&eth0, frame, 1, false));
		}
		while (driver_flush(&eth0) != CNA_OK &&
		       nic_transmit(UINT_MAX) > 0) {
		}
	}
	slices = used_us / SLICE_US;
	assert_in_range(slices, 2, 5);
	assert_in_range(counter(CNA_COUNT_LINUX_TX), (slices - 1) * G3_FRAMES,
			(slices + 2) * G3_FRAMES);
}

TEST(a_busy_service_is_not_taken_for_stalled_because_its_slices_are_short)
{
	const struct frame request = frame_udp(&PEER, &TRUSTED, 60);

	contend(20, 300);
	assert_true(nic_receive(&request));
	while (guest.lives == 1) {
		board_tick();
	}
	assert_in_range(guest.used_us, 2 * SECOND_US,
			2 * SECOND_US + SECOND_US / 10);
}
