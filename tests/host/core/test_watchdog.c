/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* T-MMIO: the monitor restarts a MAC that has hung, and only such a one. */

#include "system.h"

static void assert_restarts_between(unsigned int from_s, unsigned int to_s)
{
	unsigned int starts = nic.starts;

	board_run(from_s * SECOND_US);
	assert_int_equal(nic.starts, starts);
	board_run((to_s - from_s) * SECOND_US);
	assert_int_equal(nic.starts, starts + 1);
}

TEST(a_hung_transmitter_is_restarted_and_loses_nothing)
{
	nic.tx_hung = true;
	service.to_send = 3;
	assert_restarts_between(1, 3);
	settle();

	nic.tx_hung = true;
	queue_linux_frames(3, 60);
	assert_int_equal(driver_flush(&eth0), CNA_OK);
	assert_restarts_between(1, 3);
	settle();
}

TEST(a_mac_that_stops_itself_is_restarted)
{
	nic.halted = true;
	assert_restarts_between(0, 1);
	arrive_for_service(1);
	settle();
}

TEST(a_restart_waits_longer_if_it_would_lose_received_frames)
{
	fill_trusted_queue();
	arrive_for_service(1);
	nic.tx_hung = true;
	service.to_send = 1;
	assert_restarts_between(59, 65);
}

TEST(an_idle_or_slow_mac_is_left_alone)
{
	board_run(5 * SECOND_US);
	board.wire_is_slow = true;
	service.to_send = 20;
	for (unsigned int i = 0; i < 10; i++) {
		board_run(SECOND_US);
		assert_int_equal(nic_transmit(1), 1);
	}
	assert_int_equal(nic.starts, 1);
}
