/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* T-TX: copying Linux's frames, and the secure ring. */

#include "system.h"

static void assert_transmit_refused(enum cna_result error)
{
	assert_refused(error, CNA_SMC_TRANSMIT,
		       (struct cna_smc_args){ driver_tx_ring(&eth0),
					      DRIVER_TX_SLOTS, eth0.taken,
					      driver_pending(&eth0) });
	assert_int_equal(nic_transmit(1), 0);
}

static void queue_in_pieces(size_t length, unsigned int pieces)
{
	assert_true(driver_queue(&eth0,
				 frame_ethernet(&LINUX, &PEER, 0x88b5, length),
				 pieces, false));
}

TEST(frames_of_every_length_leave_intact)
{
	for (size_t length = CNA_FRAME_MIN; length <= CNA_FRAME_MAX; length++) {
		queue_in_pieces(length, 1 + length % CNA_CHAIN_MAX);
		assert_int_equal(driver_transmit(&eth0), CNA_OK);
		assert_int_equal(nic_transmit(2), 1);
	}
	settle();
}

TEST(a_call_takes_one_batch_and_rings_once)
{
	unsigned int writes = nic.register_writes;

	queue_linux_frames(BATCH + 5, 60);
	assert_int_equal(driver_transmit(&eth0), CNA_OK);
	assert_int_equal(board.result, BATCH);
	assert_int_equal(nic.register_writes - writes, 1);
	assert_int_equal(nic_transmit(UINT_MAX), BATCH);
	assert_true(board_irq());
}

TEST(long_chains_bound_the_work_of_a_call)
{
	for (unsigned int i = 0; i < 10; i++) {
		queue_in_pieces(1000, i == 0 ? 31 : 32);
	}
	assert_int_equal(driver_transmit(&eth0), CNA_OK);
	assert_int_equal(board.result, 127);
}

TEST(only_checksum_offload_is_taken_from_linuxs_descriptor)
{
	for (unsigned int bit = 0; bit < 32; bit++) {
		queue_linux_frames(1, 60);
		driver_tx_descriptor(&eth0, 0)->flags = 1U << bit;
		driver_tx_descriptor(&eth0, 0)->status |= (uint16_t)(1U << bit);
		driver_tx_descriptor(&eth0, 0)->launch_time = UINT32_MAX;
		assert_int_equal(driver_transmit(&eth0), CNA_OK);
		assert_int_equal(nic_transmit(2), 1);
		assert_int_equal(nic.last_tx_flags,
				 BD_TX_INT | ((1U << bit) & BD_TX_CHECKSUMS));
	}
}

TEST(buffers_outside_linux_ram_are_refused)
{
	const uint32_t addresses[] = { 0,	RAM_BASE - 1, RAM_END - 49,
				       RAM_END, 0xbfc00000,   UINT32_MAX };

	queue_in_pieces(100, 2);
	for (unsigned int piece = 0; piece < 2; piece++) {
		struct descriptor *descriptor =
			driver_tx_descriptor(&eth0, piece);
		uint32_t good = descriptor->buffer;

		for (size_t i = 0; i < ARRAY_SIZE(addresses); i++) {
			descriptor->buffer = addresses[i];
			assert_transmit_refused(CNA_E_RANGE);
		}
		descriptor->buffer = good;
	}
	assert_int_equal(driver_flush(&eth0), CNA_OK);
	settle();
}

TEST(buffers_may_touch_both_ends_of_linux_ram)
{
	const uint32_t addresses[] = { RAM_BASE, RAM_END - 50 };

	queue_in_pieces(100, 2);
	for (unsigned int piece = 0; piece < 2; piece++) {
		struct descriptor *descriptor =
			driver_tx_descriptor(&eth0, piece);

		memcpy(linux_ram_at(addresses[piece], 50),
		       linux_ram_at(descriptor->buffer, 50), 50);
		descriptor->buffer = addresses[piece];
	}
	assert_int_equal(driver_flush(&eth0), CNA_OK);
	settle();
}

TEST(a_frame_that_is_too_short_is_refused)
{
	queue_linux_frames(1, 60);
	for (uint16_t length = 0; length < CNA_FRAME_MIN; length++) {
		driver_tx_descriptor(&eth0, 0)->length = length;
		assert_transmit_refused(CNA_E_LENGTH);
	}
}

TEST(a_frame_that_is_too_long_is_refused)
{
	queue_in_pieces(CNA_FRAME_MAX + 1, 3);
	assert_transmit_refused(CNA_E_LENGTH);
	driver_tx_descriptor(&eth0, 0)->length = UINT16_MAX;
	assert_transmit_refused(CNA_E_LENGTH);
}

TEST(a_descriptor_that_is_not_ready_is_refused)
{
	queue_in_pieces(100, 3);
	for (unsigned int piece = 0; piece < 3; piece++) {
		driver_tx_descriptor(&eth0, piece)->status ^= BD_OWNED;
		assert_transmit_refused(CNA_E_CHAIN);
		driver_tx_descriptor(&eth0, piece)->status ^= BD_OWNED;
	}
}

TEST(a_chain_may_not_run_past_the_offer)
{
	queue_in_pieces(100, 3);
	eth0.queued--;
	assert_transmit_refused(CNA_E_CHAIN);
	eth0.queued++;
	assert_int_equal(driver_flush(&eth0), CNA_OK);
	settle();
}

TEST(a_chain_of_too_many_pieces_is_refused)
{
	queue_in_pieces(100, CNA_CHAIN_MAX + 1);
	assert_transmit_refused(CNA_E_CHAIN);
}

TEST(frames_before_a_bad_one_still_leave)
{
	queue_linux_frames(5, 60);
	driver_tx_descriptor(&eth0, 3)->buffer = 0;
	assert_int_equal(driver_transmit(&eth0), CNA_E_RANGE);
	assert_int_equal(board.result, 3);
	assert_int_equal(nic_transmit(UINT_MAX), 3);
}

TEST(changing_memory_during_a_transmit_call_changes_nothing)
{
	linux_ram.changes_after_read = true;
	for (unsigned int pieces = 1; pieces < 8; pieces++) {
		queue_in_pieces(300, pieces);
	}
	assert_int_equal(driver_flush(&eth0), CNA_OK);
	settle();
}

TEST(a_forgery_is_dropped_however_it_is_split)
{
	struct frame arp = frame_arp_request(&LINUX, PEER.ip);

	frame_put(&arp, AT_ARP_SENDER_IP, 4, TRUSTED.ip);
	frame_add_tag(&arp, 0x8100);
	for (unsigned int pieces = 1; pieces <= CNA_CHAIN_MAX; pieces++) {
		driver_queue(&eth0, arp, pieces, true);
		queue_linux_frames(1, 60);
		assert_int_equal(driver_flush(&eth0), CNA_OK);
	}
	settle();
	assert_int_equal(counter(CNA_COUNT_TX_IDENTITY), CNA_CHAIN_MAX);
}

TEST(a_dropped_frame_is_counted_and_completed)
{
	const struct {
		struct frame frame;
		enum cna_counter counter;
	} cases[] = {
		{ frame_udp(&TRUSTED, &PEER, 60), CNA_COUNT_TX_IDENTITY },
		{ frame_ethernet(&LINUX, &PEER, 0x8808, 60),
		  CNA_COUNT_TX_LINK_CONTROL },
		{ frame_ethernet(&LINUX, &PEER, 0x0800, 20),
		  CNA_COUNT_TX_MALFORMED },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		clear_interrupts();
		driver_queue(&eth0, cases[i].frame, 1, true);
		assert_int_equal(driver_flush(&eth0), CNA_OK);
		assert_int_equal(counter(cases[i].counter), 1);
		assert_true(board_irq());
		assert_int_equal(reg_read(EIR), EIR_TXF);
	}
	settle();
}

TEST(trusted_frames_use_ring_2_and_raise_no_interrupt)
{
	service.to_send = 3 * TX_RING;
	service.send_length = CNA_FRAME_MAX;
	board_run(5 * SLOWEST_US);
	assert_int_equal(nic.tx[TRUSTED_RING].frames, 3 * TX_RING);
	assert_false(board_irq());
	settle();
}

TEST(a_full_secure_ring_refuses_frames_and_loses_none)
{
	board.wire_is_slow = true;
	service.to_send = TX_RING + 50;
	board_run(5 * SLOWEST_US);
	assert_int_equal(service.sent, TX_RING);
	settle();
}

TEST(a_full_ring_holds_linux_back_until_frames_leave)
{
	queue_linux_frames(400, 60);
	assert_int_equal(driver_flush(&eth0), CNA_E_AGAIN);
	assert_int_equal(eth0.taken, TX_WINDOW);
	assert_int_equal(counter(CNA_COUNT_AGAIN), 1);
	/* No time passes: the NIC's own interrupt is enough. */
	board.interrupt = driver_interrupt;
	board_run(0);
	assert_int_equal(nic.tx[LINUX_RING].frames, 400);
}

TEST(frames_survive_a_nic_that_runs_during_the_call)
{
	board.nic_is_quick = true;
	for (unsigned int round = 0; round < 20; round++) {
		service.to_send = 40;
		queue_linux_frames(47, 100);
		assert_int_equal(driver_flush(&eth0), CNA_OK);
		board_tick();
		settle();
	}
}

/* The model fails any write to TDAR that could race its clearing. */
TEST(err007885_a_kick_waits_for_tdar_to_clear)
{
	nic.tdar_clearing_reads = 3;
	for (unsigned int i = 0; i < 3; i++) {
		queue_linux_frames(1, 60);
		assert_int_equal(driver_transmit(&eth0), CNA_OK);
		assert_int_equal(nic_transmit(2), 1);
	}
}

TEST(err007885_a_missed_kick_is_made_good_by_the_next_tick)
{
	nic.tdar_clearing_reads = 4;
	for (unsigned int i = 0; i < 2; i++) {
		queue_linux_frames(1, 60);
		assert_int_equal(driver_transmit(&eth0), CNA_OK);
		assert_int_equal(nic_transmit(2), i == 0 ? 1 : 0);
	}
	board_run(SLOWEST_US);
	assert_int_equal(nic.tx[LINUX_RING].frames, 2);
}
