/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* T-Timer: the adaptive tick, on several cores. */

#include "system.h"

static unsigned int runs_in(uint64_t us)
{
	unsigned int before = service.runs;

	board_run(us);
	return service.runs - before;
}

static uint64_t time_to_next_run(void)
{
	uint64_t previous_us = service.last_run_us;
	unsigned int runs = service.runs;

	while (service.runs == runs) {
		board_tick();
	}
	return service.last_run_us - previous_us;
}

TEST(an_idle_board_ticks_at_the_slowest_rate_on_any_number_of_cores)
{
	for (unsigned int cores = 1; cores <= CORES; cores++) {
		board_power_on();
		service_reset();
		assert_true(board_boot(cores));
		board_run(SECOND_US);
		assert_int_equal(runs_in(SECOND_US), MIN_HZ);
		assert_int_equal(service.longest_gap_us, SLOWEST_US);
		assert_int_equal(counter(CNA_COUNT_TICKS), service.runs);
		assert_int_equal(counter(CNA_COUNT_SERVICE_RUNS), service.runs);
	}
}

TEST(the_tick_speeds_up_under_load_and_backs_off)
{
	uint64_t expected_us = FASTEST_US;

	arrive_for_linux(8 * BATCH);
	(void)time_to_next_run();
	for (unsigned int batch = 1; batch < 8; batch++) {
		assert_int_equal(time_to_next_run(), FASTEST_US);
	}
	while (expected_us < SLOWEST_US) {
		expected_us = 2 * expected_us < SLOWEST_US ? 2 * expected_us
							   : SLOWEST_US;
		assert_int_equal(time_to_next_run(), expected_us);
	}
}

TEST(a_long_queue_is_drained_at_the_fastest_rate)
{
	fill_trusted_queue();
	service.stalled = false;
	(void)time_to_next_run();
	while (service.received < QUEUE_SLOTS) {
		assert_int_equal(time_to_next_run(), FASTEST_US);
	}
}

TEST(a_stalled_service_does_not_hold_the_fastest_rate)
{
	fill_trusted_queue();
	arrive_for_service(10);
	board_run(SECOND_US);
	assert_int_equal(runs_in(SECOND_US), MIN_HZ);
}

TEST(the_tick_leaves_frames_to_a_linux_that_reads)
{
	(void)time_to_next_run();
	board_run(SLOWEST_US / 2);
	assert_int_equal(driver_receive(&eth0, 1), CNA_OK);
	arrive_for_linux(3 * BATCH);
	(void)time_to_next_run();
	assert_int_equal(time_to_next_run(), SLOWEST_US);
}

TEST(the_tick_takes_over_from_a_linux_that_reads_too_slowly)
{
	(void)time_to_next_run();
	board_run(SLOWEST_US / 2);
	assert_int_equal(driver_receive(&eth0, 1), CNA_OK);
	arrive_for_linux(RX_RING / 2 + 2 * BATCH);
	(void)time_to_next_run();
	assert_int_equal(time_to_next_run(), FASTEST_US);
}

TEST(the_service_runs_when_it_asks_within_the_configured_rates)
{
	const uint64_t cases[][2] = {
		{ 0, FASTEST_US },
		{ FASTEST_US - 1, FASTEST_US },
		{ 1234, 1234 },
		{ SLOWEST_US + 1, SLOWEST_US },
		{ 1ULL << 32, SLOWEST_US },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		service.next_run_in_us = cases[i][0];
		(void)time_to_next_run();
		assert_int_equal(time_to_next_run(), cases[i][1]);
	}
}

TEST(a_run_from_a_call_can_advance_the_tick)
{
	(void)time_to_next_run();
	service.next_run_in_us = 500;
	arrive_for_service(1);
	board.core = 2;
	assert_int_equal(driver_receive(&eth0, 1), CNA_OK);
	assert_int_equal(time_to_next_run(), 500);
}

TEST(calls_cannot_put_the_tick_off)
{
	uint64_t ticks = counter(CNA_COUNT_TICKS);

	for (unsigned int i = 0; i < 100; i++) {
		arrive_for_service(1);
		board.core = i % CORES;
		assert_int_equal(driver_receive(&eth0, 1), CNA_OK);
		board_run(SLOWEST_US / 10);
	}
	assert_int_equal(counter(CNA_COUNT_TICKS) - ticks, 10);
}

TEST(the_tick_survives_on_whichever_core_is_left)
{
	for (unsigned int survivor = 0; survivor < CORES; survivor++) {
		before_each_test();
		for (unsigned int core = 0; core < CORES; core++) {
			if (core != survivor) {
				board.timers[core] = NEVER;
			}
		}
		board_run(SECOND_US / 10);
		assert_int_equal(runs_in(SECOND_US), MIN_HZ);
		assert_in_range(service.longest_gap_us, 0, 2 * SLOWEST_US);
	}
}

static void take_three_ticks(void)
{
	service.meanwhile = NULL;
	arrive_for_service(5);
	board_run(3 * SLOWEST_US);
	assert_int_equal(counter(CNA_COUNT_TRUSTED_RX), 5);
}

TEST(other_cores_keep_classifying_during_a_long_run)
{
	service.meanwhile = take_three_ticks;
	board_run(SLOWEST_US);
	assert_null(service.meanwhile);
	settle();
}

static void receive_a_trusted_frame(void)
{
	service.meanwhile = NULL;
	arrive_for_service(1);
	assert_int_equal(driver_receive(&other_core, 1), CNA_OK);
}

TEST(a_frame_queued_during_a_run_waits_one_tick_at_most)
{
	service.meanwhile = receive_a_trusted_frame;
	(void)time_to_next_run();
	board_run(SLOWEST_US);
	assert_int_equal(service.received, 1);
}
