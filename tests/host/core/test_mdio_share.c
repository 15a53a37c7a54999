/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Linux's MDIO transfers hold the lock, and so get a small part of the time. */

#include "system.h"

#define TRANSFER_US	   26U
/* fec_enet_mdio_wait(), in Linux 5.10 and 6.12. */
#define DRIVER_POLL_US	   2U
#define DRIVER_PATIENCE_US 30000U

static int start_read(uint32_t reg)
{
	return smc(CNA_SMC_REG_WRITE, MMFR, MMFR_READ(PHY_ADDRESS, reg), 0, 0);
}

static void wait_as_the_driver_does(void)
{
	uint64_t waited_us = 0;

	while ((reg_read(EIR) & EIR_MII) == 0) {
		waited_us += DRIVER_POLL_US;
		assert_true(waited_us < DRIVER_PATIENCE_US);
		board.now_us += DRIVER_POLL_US;
	}
	reg_write(EIR, EIR_MII);
}

static uint16_t driver_reads(uint32_t reg)
{
	(void)start_read(reg);
	wait_as_the_driver_does();
	return (uint16_t)reg_read(MMFR);
}

/* Returns how many transfers were made at once. */
static unsigned int use_up_the_share(void)
{
	unsigned int made = 0;

	while (start_read(PHY_ID) == CNA_OK) {
		assert_true(++made < 1000);
	}
	return made;
}

TEST(a_loop_on_mdio_holds_the_lock_for_a_small_part_of_the_time)
{
	/* The others are with ENET's clock slowed, and with a timeout. */
	const uint64_t durations_us[] = { TRANSFER_US, 300, 1000 };

	for (size_t i = 0; i < ARRAY_SIZE(durations_us); i++) {
		uint64_t end_us;
		unsigned int before;

		before_each_test();
		nic.mdio_us = durations_us[i];
		nic.mdio_hangs = durations_us[i] == 1000;
		end_us = board.now_us + SECOND_US / 2;
		before = nic.mdio_transfers;
		while (board.now_us < end_us) {
			(void)start_read(PHY_ID);
			(void)reg_read(EIR);
			board.now_us += 10;
		}
		assert_in_range((nic.mdio_transfers - before) * nic.mdio_us,
				SECOND_US / 2 / 20, SECOND_US / 2 / 12);
	}
}

TEST(a_stopped_counter_earns_linux_no_mdio_transfers)
{
	unsigned int transfers;

	assert_in_range(use_up_the_share(), 200, 256);
	transfers = nic.mdio_transfers;
	for (unsigned int i = 0; i < 100; i++) {
		assert_int_equal(start_read(PHY_ID), CNA_E_AGAIN);
		assert_int_equal(reg_read(EIR) & EIR_MII, 0);
	}
	assert_int_equal(nic.mdio_transfers, transfers);
	assert_int_equal(counter(CNA_COUNT_AGAIN), 1 + 100);
}

TEST(the_drivers_transfers_are_put_off_but_made_once_each)
{
	unsigned int transfers;

	nic.mdio_us = TRANSFER_US;
	(void)use_up_the_share();
	transfers = nic.mdio_transfers;
	assert_int_equal(smc(CNA_SMC_REG_WRITE, MMFR,
			     MMFR_WRITE(PHY_ADDRESS, ADVERTISE, 0x61), 0, 0),
			 CNA_E_AGAIN);
	wait_as_the_driver_does();
	assert_int_equal(driver_reads(ADVERTISE), 0x61);

	/* The latched drop shows once, and the monitor hears of it too. */
	phy_plug(FULL_100);
	assert_int_equal(driver_reads(BMSR) & BMSR_LINK, 0);
	assert_int_equal(driver_reads(BMSR) & BMSR_LINK, BMSR_LINK);
	assert_int_equal(nic.mdio_transfers, transfers + 4);
	board_run(2 * SLOWEST_US);
	assert_true(nic_matches_link());
}

TEST(a_very_long_transfer_does_not_make_the_driver_time_out)
{
	nic.mdio_us = SECOND_US;
	assert_int_equal(driver_reads(PHY_ID), 0x004d);
	nic.mdio_us = TRANSFER_US;
	assert_int_equal(driver_reads(PHY_ID), 0x004d);
}

TEST(the_monitor_follows_the_link_while_linux_has_no_share_left)
{
	phy_plug(FULL_100);
	for (uint64_t us = 0; !nic_matches_link(); us += FASTEST_US) {
		assert_true(us < SECOND_US / 2);
		(void)use_up_the_share();
		board_run(FASTEST_US);
	}
}
