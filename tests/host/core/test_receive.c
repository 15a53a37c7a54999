/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* T-RX and T-Queue: G2, G5 and G6 on the way in. */

#include "system.h"

static void assert_receive_refused(enum cna_result error)
{
	assert_refused(error, CNA_SMC_RECEIVE,
		       (struct cna_smc_args){ driver_rx_ring(&eth0),
					      DRIVER_RX_SLOTS, 0, 8 });
}

TEST(frames_of_every_length_reach_both_worlds_intact)
{
	for (size_t length = CNA_FRAME_MIN;
	     length <= RX_BUFFER_SIZE - RX_OVERHEAD; length++) {
		assert_true(
			arrive(frame_ethernet(&PEER, &LINUX, 0x88b5, length),
			       FOR_LINUX));
		assert_true(
			arrive(frame_ethernet(&PEER, &TRUSTED, 0x88b5, length),
			       FOR_SERVICE));
		assert_int_equal(driver_receive(&eth0, 8), CNA_OK);
		assert_int_equal(board.result, 1);
	}
	settle();
}

TEST(a_receive_call_runs_the_service_at_once)
{
	service.answers = true;
	arrive_for_service(1);
	assert_true(board_irq());
	assert_int_equal(driver_receive(&eth0, 8), CNA_OK);
	assert_int_equal(board.result, 0);
	assert_int_equal(nic_transmit(2), 1);
}

TEST(a_receive_call_takes_one_batch_and_asks_for_another)
{
	arrive_for_linux(BATCH + 5);
	clear_interrupts();
	assert_int_equal(driver_receive(&eth0, DRIVER_RX_SLOTS), CNA_OK);
	assert_int_equal(board.result, BATCH);
	assert_true(board_irq());

	clear_interrupts();
	assert_int_equal(driver_receive(&eth0, DRIVER_RX_SLOTS), CNA_OK);
	assert_int_equal(board.result, 5);
	assert_false(board_irq());
}

TEST(a_receive_call_fills_only_what_is_offered)
{
	arrive_for_linux(5);
	assert_int_equal(driver_receive(&eth0, 2), CNA_OK);
	assert_int_equal(board.result, 2);
	assert_int_equal(linux_ram.writes, 2 * 2);
	settle();
}

TEST(linux_gets_the_nics_status_and_checksum_results)
{
	for (unsigned int from_backlog = 0; from_backlog < 2; from_backlog++) {
		assert_true(arrive(frame_udp(&PEER, &EVERYONE, 60), FOR_LINUX));
		board_run(from_backlog * SLOWEST_US);
		assert_int_equal(driver_receive(&eth0, 1), CNA_OK);
		assert_int_equal(board.result, 1);
		assert_int_equal(eth0.last_descriptor.status,
				 BD_LAST | BD_BROADCAST);
		assert_int_equal(eth0.last_descriptor.flags, BD_RX_INT | 0x30);
	}
}

/* The driver checks it on each frame, while both rings go round. */
TEST(linux_keeps_its_own_wrap_bit)
{
	arrive_for_linux(RX_RING);
	settle();
	assert_int_equal(eth0.received, RX_RING);
}

TEST(broadcast_arp_reaches_both_worlds)
{
	for (unsigned int from_backlog = 0; from_backlog < 2; from_backlog++) {
		assert_true(
			arrive(frame_arp_request(&PEER, TRUSTED.ip), FOR_BOTH));
		board_run(from_backlog * SLOWEST_US);
		assert_int_equal(driver_receive(&eth0, 8), CNA_OK);
	}
	assert_int_equal(service.received, 2);
	assert_int_equal(eth0.received, 2);
}

TEST(damaged_frames_reach_nobody)
{
	const uint16_t flips[] = { 1 << 0, 1 << 1, 1 << 2,
				   1 << 4, 1 << 5, BD_LAST };
	const uint16_t lengths[] = { 1, 13 + RX_OVERHEAD, RX_BUFFER_SIZE + 1,
				     UINT16_MAX };

	for (size_t i = 0; i < ARRAY_SIZE(flips); i++) {
		nic.next_rx_status_flips = flips[i];
		assert_true(arrive(frame_udp(&PEER, &TRUSTED, 60), DAMAGED));
	}
	for (size_t i = 0; i < ARRAY_SIZE(lengths); i++) {
		nic.next_rx_length = lengths[i];
		assert_true(arrive(frame_udp(&PEER, &LINUX, 60), DAMAGED));
	}
	assert_true(arrive(frame_udp(&PEER, &TRUSTED, 2040), DAMAGED));
	arrive_for_linux(1);
	settle();
	assert_int_equal(counter(CNA_COUNT_RX_DAMAGED),
			 ARRAY_SIZE(flips) + ARRAY_SIZE(lengths) + 1);
}

TEST(receive_buffers_outside_linux_ram_are_refused)
{
	const uint32_t addresses[] = {
		0,	 RAM_BASE - 3, RAM_END - RX_BUFFER_SIZE + 1,
		RAM_END, 0xbfc00000,   UINT32_MAX
	};

	arrive_for_linux(1);
	for (size_t i = 0; i < ARRAY_SIZE(addresses); i++) {
		driver_rx_descriptor(&eth0, 0)->buffer = addresses[i];
		assert_receive_refused(CNA_E_RANGE);
	}
	driver_rx_descriptor(&eth0, 0)->buffer = RAM_END - RX_BUFFER_SIZE;
	settle();
	assert_int_equal(eth0.received, 1);
}

TEST(a_receive_descriptor_that_is_not_empty_is_refused)
{
	arrive_for_linux(1);
	driver_rx_descriptor(&eth0, 0)->status = 0;
	assert_receive_refused(CNA_E_CHAIN);
}

TEST(changing_memory_during_a_receive_call_changes_nothing)
{
	linux_ram.changes_after_read = true;
	for (unsigned int i = 0; i < 5; i++) {
		arrive_for_service(2);
		arrive_for_linux(1);
	}
	assert_int_equal(driver_receive(&eth0, 8), CNA_OK);
	assert_int_equal(board.result, 5);
	settle();
}

TEST(g2_skipping_or_replaying_slots_skips_no_frame)
{
	const unsigned int slots[] = { 0, 0, 50, 7, 7, DRIVER_RX_SLOTS - 1 };

	for (size_t i = 0; i < ARRAY_SIZE(slots); i++) {
		arrive_for_service(1);
		arrive_for_linux(2);
		eth0.received = slots[i];
		assert_int_equal(driver_receive(&eth0, 2), CNA_OK);
		assert_int_equal(service.received, i + 1);
	}
	settle();
}

TEST(g2_linux_gets_nothing_while_the_queue_is_full)
{
	unsigned int runs;

	/* One frame is in the backlog, and one in the NIC's ring. */
	arrive_for_linux(1);
	board_run(SLOWEST_US);
	fill_trusted_queue();
	arrive_for_linux(1);
	runs = service.runs;
	assert_int_equal(driver_receive(&eth0, 8), CNA_E_AGAIN);
	assert_int_equal(eth0.received, 0);
	assert_int_equal(service.runs, runs + 1);
}

TEST(g2_a_full_queue_loses_no_trusted_frame)
{
	fill_trusted_queue();
	arrive_for_service(100);
	board_run(5 * SLOWEST_US);
	assert_int_equal(counter(CNA_COUNT_TRUSTED_RX), QUEUE_SLOTS);
	settle();
	assert_int_equal(service.received, QUEUE_SLOTS + 100);
}

TEST(g2_linux_is_woken_on_a_silent_wire)
{
	fill_trusted_queue();
	arrive_for_linux(3);
	board.interrupt = driver_interrupt;
	board_run(5 * SLOWEST_US);
	assert_int_equal(eth0.received, 0);
	assert_false(board_irq());
	settle();
	assert_int_equal(eth0.received, 3);
}

TEST(a_full_nic_ring_resumes)
{
	for (unsigned int by_linux = 0; by_linux < 2; by_linux++) {
		arrive_for_service(RX_RING);
		assert_false(
			arrive(frame_udp(&PEER, &TRUSTED, 60), FOR_SERVICE));
		if (by_linux != 0) {
			assert_int_equal(driver_receive(&eth0, 1), CNA_OK);
		} else {
			board_run(SLOWEST_US);
		}
		arrive_for_service(1);
		board_run(5 * SLOWEST_US);
	}
	settle();
}

TEST(a_tick_classifies_one_batch)
{
	uint64_t ticks = counter(CNA_COUNT_TICKS);

	arrive_for_service(2 * BATCH);
	while (counter(CNA_COUNT_TICKS) == ticks) {
		board_tick();
	}
	assert_int_equal(counter(CNA_COUNT_TRUSTED_RX), BATCH);
}

TEST(g6_a_linux_that_never_reads_loses_its_oldest_frames)
{
	service.answers = true;
	for (unsigned int round = 0; round < 10; round++) {
		arrive_for_linux(200);
		arrive_for_service(1);
		board_run(2 * SLOWEST_US);
		assert_int_equal(nic.tx[TRUSTED_RING].frames, round + 1);
	}
	assert_int_equal(counter(CNA_COUNT_RX_UNREAD), 2000 - BACKLOG);
	arrive_for_linux(1);
	assert_int_equal(driver_receive(&eth0, 1), CNA_OK);
	/* Serial numbers: each round has 200 of Linux's, a request, an answer.
	 */
	assert_int_equal(eth0.last_serial, 8 * 202 + 400 - BACKLOG + 1);
	settle();
}

TEST(g6_the_service_answers_before_linux_exists)
{
	board_power_on();
	boot_firmware();
	service.answers = true;
	arrive_for_linux(300);
	arrive_for_service(1);
	board_run(2 * SLOWEST_US);
	assert_int_equal(nic.tx[TRUSTED_RING].frames, 1);
	assert_int_equal(counter(CNA_COUNT_RX_UNREAD), 300);
	assert_int_equal(linux_ram.writes, 0);
	assert_false(board_irq());
}

TEST(a_stop_drops_linuxs_old_frames)
{
	arrive_for_linux(5);
	board_run(SLOWEST_US);
	driver_stop();
	driver_start();
	assert_int_equal(driver_receive(&eth0, 8), CNA_OK);
	assert_int_equal(board.result, 0);
	assert_int_equal(counter(CNA_COUNT_RX_UNREAD), 5);
}

TEST(shared_addressing_divides_the_traffic_by_port)
{
	board_power_on();
	board_use_addresses(&SHARED);
	boot_system();
	assert_true(arrive(frame_udp(&PEER, &SHARED, 60), FOR_SERVICE));
	assert_true(arrive(frame_udp(&PEER, &LINUX, 60), FOR_LINUX));
	driver_queue(&eth0, frame_udp(&SHARED, &PEER, 60), 1, true);
	queue_linux_frames(1, 60);
	assert_int_equal(driver_flush(&eth0), CNA_OK);
	settle();
}
