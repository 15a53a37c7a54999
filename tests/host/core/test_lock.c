/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The longest holds of the lock. The meter's bounds are reached, or nearly. */

#include <cna/manage_calls.h>

#include "lock_meter.h"
#include "system.h"

#define G3_FRAMES  256U
#define LONGEST_RX 1978U

/* Linux's next call to send a batch will also have to poll. */
static void use_up_allowance(void)
{
	for (unsigned int i = 0; i < G3_FRAMES / BATCH - 1; i++) {
		queue_linux_frames(BATCH, 60);
		assert_int_equal(driver_flush(&eth0), CNA_OK);
		assert_int_equal(nic_transmit(BATCH), BATCH);
	}
}

TEST(the_longest_hold_sends_a_batch_and_queues_64_kib_for_both_worlds)
{
	struct frame for_both = frame_arp_request(&PEER, TRUSTED.ip);

	use_up_allowance();
	for_both.length = LONGEST_RX;
	for (unsigned int i = 0; i < RX_RING; i++) {
		assert_true(arrive(for_both, FOR_BOTH));
	}
	queue_linux_frames(BATCH, CNA_FRAME_MAX);
	assert_int_equal(driver_transmit(&eth0), CNA_OK);
	assert_int_equal(lock_meter_most(FRAMES_OUT), BATCH);
	assert_in_range(lock_meter_most(BYTES_COPIED), 190 * 1024, 200 * 1024);
}

TEST(a_call_that_sends_may_also_sort_half_the_ring)
{
	use_up_allowance();
	arrive_for_linux(RX_RING);
	queue_linux_frames(BATCH, 60);
	assert_int_equal(driver_transmit(&eth0), CNA_OK);
	assert_int_equal(lock_meter_most(FRAMES_IN), RX_RING / 2);
}

TEST(an_mdio_transfer_that_hangs_holds_the_lock_for_20000_reads)
{
	nic.mdio_hangs = true;
	board_run(SECOND_US / 2);
	assert_in_range(lock_meter_most(REGISTER_ACCESSES), 20000, 20100);
}

TEST(a_restart_holds_the_lock_for_under_100_register_accesses)
{
	lock_meter_switch(true);
	phy_plug(FULL_100);
	board_run(SECOND_US);
	assert_int_equal(lock_meter_most(MAC_STARTS), 1);
	assert_in_range(lock_meter_most(REGISTER_ACCESSES), 1, 100);
}

TEST(a_rule_table_holds_the_lock_for_one_copy_of_under_10_kib)
{
	static struct cna_rule_table table = { .count = CNA_RULES_MAX };

	assert_int_equal(cna_load_rules(&table), CNA_OK);
	assert_int_equal(cna_read_rules(&table), CNA_OK);
	assert_int_equal(lock_meter_most(BYTES_COPIED), sizeof(table));
	assert_in_range(sizeof(table), 1, 10 * 1024);
}
