/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* G1, G3 and the transmit share. The referee checks the bounds at each frame.
 */

#include "system.h"

#define G3_FRAMES	  256U
/* A gigabit wire, counting the preamble, the FCS and the gap. */
#define WIRE_BYTES_PER_US 125U
#define FRAME_OVERHEAD	  24U

static void run_service_once(void)
{
	unsigned int runs = service.runs;

	while (service.runs == runs) {
		board_tick();
	}
}

/* As fast as the monitor and the NIC allow, with no time passing. */
static void flood(unsigned int rounds)
{
	for (unsigned int i = 0; i < rounds; i++) {
		queue_linux_frames(BATCH - driver_pending(&eth0), 60);
		(void)driver_flush(&eth0);
		(void)nic_transmit(UINT_MAX);
	}
}

TEST(g1_a_starved_secure_ring_stalls_linux)
{
	nic.tx[TRUSTED_RING].starved = true;
	service.to_send = 1;
	run_service_once();
	flood(20);
	board_run(5 * SLOWEST_US);
	flood(20);
	assert_int_equal(nic.tx[LINUX_RING].frames, TX_WINDOW);
	assert_int_equal(driver_transmit(&eth0), CNA_E_AGAIN);
}

TEST(g1_frames_already_published_count)
{
	queue_linux_frames(100, 60);
	assert_int_equal(driver_flush(&eth0), CNA_OK);
	nic.tx[TRUSTED_RING].starved = true;
	service.to_send = 1;
	run_service_once();
	flood(20);
	assert_int_equal(nic.tx[LINUX_RING].frames, TX_WINDOW);
}

/* The monitor cannot tell whether Linux's left before or after the first. */
TEST(g1_holds_for_each_trusted_frame_in_turn)
{
	service.to_send = 5;
	run_service_once();
	for (unsigned int i = 0; i < 4; i++) {
		nic.tx[LINUX_RING].starved = true;
		nic.tx[TRUSTED_RING].starved = true;
		flood(8);
		nic.tx[TRUSTED_RING].starved = false;
		assert_int_equal(nic_transmit(1), 1);
		nic.tx[TRUSTED_RING].starved = true;
		nic.tx[LINUX_RING].starved = false;
		(void)nic_transmit(UINT_MAX);
		flood(10);
	}
	assert_true(nic.tx[LINUX_RING].frames > TX_WINDOW);
	settle();
}

TEST(g1_holds_across_a_restart)
{
	nic.tx[TRUSTED_RING].starved = true;
	service.to_send = 1;
	run_service_once();
	flood(10);
	phy_plug(FULL_100);
	board_run(SECOND_US / 2);
	assert_int_equal(nic.starts, 2);
	flood(10);
	assert_int_equal(nic.tx[LINUX_RING].frames, TX_WINDOW);
}

TEST(g1_linux_is_woken_on_a_silent_wire)
{
	nic.tx[TRUSTED_RING].starved = true;
	service.to_send = 1;
	run_service_once();
	flood(10);
	clear_interrupts();
	board_run(5 * SLOWEST_US);
	assert_false(board_irq());

	nic.tx[TRUSTED_RING].starved = false;
	board_run(SLOWEST_US);
	assert_true(board_irq());
	settle();
}

TEST(g3_transmitting_runs_the_service_with_no_timer)
{
	unsigned int runs = service.runs;

	service.answers = true;
	arrive_for_service(3);
	flood(64);
	assert_int_equal(nic.tx[LINUX_RING].frames, 64 * BATCH);
	assert_true(service.runs - runs >= 64 * BATCH / G3_FRAMES);
	assert_int_equal(nic.tx[TRUSTED_RING].frames, 3);
	assert_int_equal(counter(CNA_COUNT_AGAIN), 0);
}

TEST(g3_receiving_runs_the_service_with_no_timer)
{
	service.to_send = 1;
	for (unsigned int i = 0; i < G3_FRAMES; i++) {
		arrive_for_linux(3);
		assert_int_equal(driver_receive(&eth0, 8), CNA_OK);
	}
	assert_int_equal(eth0.received, 3 * G3_FRAMES);
	assert_int_equal(nic_transmit(UINT_MAX), 1);
}

static void flood_once(void)
{
	service.meanwhile = NULL;
	flood(20);
}

TEST(g3_a_long_run_stalls_linuxs_transmission)
{
	service.meanwhile = flood_once;
	run_service_once();
	assert_int_equal(nic.tx[LINUX_RING].frames, G3_FRAMES);
	assert_true(board.irq_pending);
	settle();
}

static void receive_without_end(void)
{
	service.meanwhile = NULL;
	arrive_for_linux(G3_FRAMES + 10);
	while (driver_receive(&eth0, BATCH) == CNA_OK && board.result > 0) {
	}
	clear_interrupts();
}

TEST(g3_a_long_run_stalls_linuxs_reception)
{
	service.meanwhile = receive_without_end;
	run_service_once();
	assert_int_equal(eth0.received, G3_FRAMES);
	assert_true(board_irq());
	settle();
}

static size_t bytes_sent(void)
{
	return nic.tx[LINUX_RING].bytes + nic.tx[TRUSTED_RING].bytes;
}

/* Both send flat out on a gigabit wire. Returns the trusted side's percentage.
 */
static size_t saturate(size_t linux_length, size_t trusted_length,
		       unsigned int us)
{
	size_t total_before = bytes_sent();
	size_t trusted_before = nic.tx[TRUSTED_RING].bytes;
	size_t total;

	service.send_length = trusted_length;
	service.to_send = UINT_MAX;
	board.wire_is_slow = true;
	board.interrupt = driver_interrupt;
	for (uint64_t end_us = board.now_us + us; board.now_us < end_us;) {
		size_t before = bytes_sent();

		queue_linux_frames(BATCH - driver_pending(&eth0), linux_length);
		(void)driver_flush(&eth0);
		assert_int_equal(nic_transmit(4), 4);
		board_run((bytes_sent() - before + 4 * FRAME_OVERHEAD) /
			  WIRE_BYTES_PER_US);
	}
	total = bytes_sent() - total_before;
	REQUIRE(total > 0, "nothing was sent");
	return 100 * (nic.tx[TRUSTED_RING].bytes - trusted_before) / total;
}

static void assert_share(size_t linux_length, size_t trusted_length)
{
	(void)saturate(linux_length, trusted_length, 6 * SLOWEST_US);
	assert_in_range(saturate(linux_length, trusted_length, 5 * SLOWEST_US),
			TRUSTED_SHARE - 5, TRUSTED_SHARE + 5);
}

TEST(the_share_holds_with_frames_of_one_size)
{
	assert_share(1500, 1500);
}

TEST(the_share_protects_short_trusted_frames)
{
	assert_share(1500, 500);
}

TEST(the_share_protects_linuxs_short_frames)
{
	assert_share(300, 1500);
}

TEST(the_share_does_not_limit_a_world_that_sends_alone)
{
	for (unsigned int round = 0; round < 4; round++) {
		queue_linux_frames(TX_WINDOW, 1500);
		assert_int_equal(driver_flush(&eth0), CNA_OK);
		assert_int_equal(nic_transmit(UINT_MAX), TX_WINDOW);
	}
	/* Nor is it held against Linux once there is a rival. */
	service.to_send = BATCH;
	run_service_once();
	queue_linux_frames(BATCH, 1500);
	assert_int_equal(driver_flush(&eth0), CNA_OK);
}

TEST(linux_has_the_whole_link_again_when_the_service_stops)
{
	(void)saturate(1500, 500, 3 * SLOWEST_US);
	service.to_send = 0;
	settle();
	queue_linux_frames(TX_WINDOW, 1500);
	assert_int_equal(driver_flush(&eth0), CNA_OK);
}

TEST(a_starved_linux_ring_does_not_stall_the_service)
{
	nic.tx[LINUX_RING].starved = true;
	queue_linux_frames(BATCH, 60);
	assert_int_equal(driver_flush(&eth0), CNA_OK);
	service.send_length = 1500;
	service.to_send = 500;
	board_run(SECOND_US);
	assert_int_equal(nic.tx[TRUSTED_RING].frames, 500);
}

TEST(a_trickle_of_trusted_frames_does_not_slow_linux)
{
	service.answers = true;
	for (unsigned int i = 0; i < 100; i++) {
		arrive_for_service(1);
		assert_int_equal(driver_receive(&eth0, 1), CNA_OK);
		queue_linux_frames(BATCH, 1500);
		assert_int_equal(driver_flush(&eth0), CNA_OK);
		assert_int_equal(nic_transmit(UINT_MAX), BATCH + 1);
	}
}

TEST(linux_is_woken_soon_when_only_its_share_held_it)
{
	board.wire_is_slow = true;
	service.to_send = BATCH;
	board_run(5 * SLOWEST_US);
	run_service_once();

	queue_linux_frames(TX_WINDOW, 1500);
	assert_int_equal(driver_flush(&eth0), CNA_E_AGAIN);
	nic.tx[TRUSTED_RING].starved = true;
	assert_int_equal(nic_transmit(UINT_MAX), eth0.taken);
	clear_interrupts();
	board_run(3 * FASTEST_US);
	assert_false(board_irq());

	/* Linux's ring is empty, so the NIC will not interrupt. */
	nic.tx[TRUSTED_RING].starved = false;
	assert_int_equal(nic_transmit(UINT_MAX), BATCH);
	board_run(FASTEST_US);
	assert_true(board_irq());
}
