/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* A copy from or to Linux's memory fails: the call is refused, nothing lost. */

#include "system.h"

static void refuse_transmit(uint64_t bad_address)
{
	linux_ram.bad_address = bad_address;
	assert_int_equal(driver_transmit(&eth0), CNA_E_RANGE);
	assert_int_equal(board.result, 0);
	assert_int_equal(nic_transmit(1), 0);
	linux_ram.bad_address = 0;
}

TEST(a_frame_that_cannot_be_read_is_not_sent_and_stays_with_linux)
{
	queue_linux_frames(1, 100);
	refuse_transmit(driver_tx_ring(&eth0));
	refuse_transmit(driver_tx_descriptor(&eth0, 0)->buffer + 99);
	assert_int_equal(counter(CNA_COUNT_RANGE), 2);
	assert_int_equal(driver_transmit(&eth0), CNA_OK);
	assert_int_equal(nic_transmit(2), 1);
}

static void refuse_receive(uint64_t bad_address)
{
	linux_ram.bad_address = bad_address;
	assert_int_equal(driver_receive(&eth0, 8), CNA_E_RANGE);
	assert_int_equal(board.result, 0);
	linux_ram.bad_address = 0;
}

TEST(g3_counts_a_frame_whose_copy_fails)
{
	uint64_t runs = counter(CNA_COUNT_SERVICE_RUNS);

	arrive_for_linux(1);
	for (unsigned int i = 0; i < 256; i++) {
		refuse_receive(driver_rx_descriptor(&eth0, 0)->buffer + 10);
	}
	assert_true(counter(CNA_COUNT_SERVICE_RUNS) > runs);
	settle();
}

TEST(a_frame_that_cannot_be_written_keeps_its_place_in_line)
{
	arrive_for_linux(3);
	refuse_receive(driver_rx_ring(&eth0));
	/* From the NIC's ring, and then from the backlog. */
	refuse_receive(driver_rx_descriptor(&eth0, 0)->buffer + 10);
	refuse_receive(driver_rx_descriptor(&eth0, 0)->buffer + 10);
	assert_int_equal(counter(CNA_COUNT_LINUX_RX), 0);
	assert_int_equal(driver_receive(&eth0, 8), CNA_OK);
	assert_int_equal(board.result, 3);
	settle();
}
