/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* T-MMIO: MDIO, the PHY, and real restarts. */

#include "system.h"

static uint16_t linux_reads_phy(uint32_t address, uint32_t reg)
{
	reg_write(EIR, EIR_MII);
	reg_write(MMFR, MMFR_READ(address, reg) | 0x1234);
	assert_int_equal(reg_read(EIR) & EIR_MII, EIR_MII);
	return (uint16_t)reg_read(MMFR);
}

static void linux_writes_phy(uint32_t reg, uint32_t value)
{
	reg_write(MMFR, MMFR_WRITE(PHY_ADDRESS, reg, value));
}

static void assert_mac_follows(enum link_mode mode)
{
	board_run(SECOND_US / 2);
	assert_int_equal(phy.mode, mode);
	assert_true(nic_matches_link());
}

TEST(the_monitor_brings_the_link_up_alone)
{
	for (enum link_mode mode = HALF_10; mode <= FULL_1000; mode++) {
		board_power_on();
		phy.partner = mode;
		boot_firmware();
		assert_mac_follows(mode);
	}
}

TEST(the_boards_phy_steps_are_applied)
{
	static const struct cna_phy_step steps[] = {
		{ PHY_VENDOR, 0x00f0, 0x0100 },
		{ PHY_VENDOR, 0x0001, 0x8000 },
	};

	board_power_on();
	board.setup.phy.steps = steps;
	board.setup.phy.step_count = ARRAY_SIZE(steps);
	phy.registers[PHY_VENDOR] = 0x0273;
	boot_firmware();
	assert_int_equal(phy.registers[PHY_VENDOR], 0x8302);
}

TEST(a_missing_phy_is_reported)
{
	const uint16_t bus_levels[] = { 0, 0xffff };

	for (size_t i = 0; i < ARRAY_SIZE(bus_levels); i++) {
		board_power_on();
		service_reset();
		phy.absent = true;
		phy.empty_bus = bus_levels[i];
		assert_false(board_boot(1));
		board_run(SECOND_US);
		assert_int_equal(nic.starts, 1);
		assert_true(service.runs >= MIN_HZ);
	}
}

TEST(a_phy_without_gigabit_runs_at_100)
{
	board_power_on();
	phy.lacks_gigabit = true;
	boot_firmware();
	assert_mac_follows(FULL_100);
	assert_int_equal(phy.registers[ADVERTISE_1000], 0);
}

TEST(the_mac_follows_every_change_of_mode)
{
	for (enum link_mode from = HALF_10; from <= FULL_1000; from++) {
		for (enum link_mode to = HALF_10; to <= FULL_1000; to++) {
			phy_plug(from);
			assert_mac_follows(from);
			phy_plug(to);
			assert_mac_follows(to);
		}
	}
}

TEST(a_flap_at_the_same_speed_needs_no_restart)
{
	phy_plug(LINK_DOWN);
	board_run(SECOND_US);
	phy_plug(FULL_1000);
	assert_mac_follows(FULL_1000);
	assert_int_equal(nic.starts, 1);
	assert_int_equal(counter(CNA_COUNT_RESTARTS), 1);
}

TEST(a_link_drop_is_noticed_even_if_linux_reads_it_first)
{
	phy_plug(FULL_100);
	assert_int_equal(linux_reads_phy(PHY_ADDRESS, BMSR) & BMSR_LINK, 0);
	assert_int_equal(linux_reads_phy(PHY_ADDRESS, BMSR) & BMSR_LINK,
			 BMSR_LINK);
	/* Linux starts to send now, so the next poll must not be far off. */
	board_run(2 * SLOWEST_US);
	assert_true(nic_matches_link());
}

TEST(a_change_while_the_mode_is_being_read_is_noticed)
{
	for (unsigned int reads = 1; reads < 8; reads++) {
		unsigned int start = nic.mdio_transfers;

		phy_plug(FULL_100);
		while (nic.mdio_transfers < start + reads) {
			board_tick();
		}
		phy_plug(FULL_10);
		assert_mac_follows(FULL_10);
	}
}

TEST(linux_may_force_or_limit_the_speed)
{
	linux_writes_phy(BMCR, 0);
	assert_mac_follows(HALF_10);
	linux_writes_phy(BMCR, BMCR_100 | BMCR_FULL);
	assert_mac_follows(FULL_100);
	linux_writes_phy(BMCR, BMCR_1000 | BMCR_FULL);
	assert_mac_follows(FULL_1000);
	linux_writes_phy(ADVERTISE_1000, 0);
	linux_writes_phy(ADVERTISE, 0x0061);
	linux_writes_phy(BMCR, BMCR_AUTONEG | BMCR_RESTART);
	assert_mac_follows(FULL_10);
}

TEST(phy_reset_and_suspend_are_virtual)
{
	const uint16_t cuts[] = { BMCR_POWER_DOWN, BMCR_ISOLATE,
				  BMCR_LOOPBACK };
	unsigned int drops = phy.drops;

	linux_writes_phy(BMCR, BMCR_RESET);
	assert_int_equal(linux_reads_phy(PHY_ADDRESS, BMCR) & BMCR_RESET, 0);
	for (size_t i = 0; i < ARRAY_SIZE(cuts); i++) {
		linux_writes_phy(BMCR, BMCR_AUTONEG | cuts[i]);
	}
	assert_mac_follows(FULL_1000);
	assert_int_equal(phy.drops, drops);
}

TEST(linux_reaches_the_phy_at_its_own_address_only)
{
	assert_int_equal(linux_reads_phy(PHY_ADDRESS, PHY_ID), 0x004d);
	assert_int_equal(linux_reads_phy(0, PHY_ID), 0xffff);
	assert_refused(CNA_E_DENIED, CNA_SMC_REG_WRITE,
		       (struct cna_smc_args){
			       .x1 = MMFR,
			       .x2 = MMFR_WRITE(0, BMCR, BMCR_POWER_DOWN) });
}

TEST(linux_writes_only_the_phy_registers_that_are_listed)
{
	const uint32_t interrupt_mask = 18;

	board_power_on();
	board.setup.phy.linux_registers = 1U << interrupt_mask;
	boot_system();
	for (uint32_t reg = BMSR; reg < ARRAY_SIZE(phy.registers); reg++) {
		bool listed = reg == ADVERTISE || reg == ADVERTISE_1000 ||
			      reg == interrupt_mask;
		uint16_t before = phy.registers[reg];

		linux_writes_phy(reg, 0x0161);
		assert_int_equal(phy.registers[reg], listed ? 0x0161 : before);
	}
}

TEST(linux_finds_the_phy_where_its_device_tree_says)
{
	const uint32_t expected = PHY_ADDRESS + 1;

	board_power_on();
	board.setup.phy.linux_address = expected;
	boot_system();
	assert_int_equal(linux_reads_phy(expected, PHY_ID), 0x004d);
	assert_int_equal(linux_reads_phy(PHY_ADDRESS, PHY_ID), 0x004d);
	assert_int_equal(linux_reads_phy(expected + 1, PHY_ID), 0xffff);
}

TEST(only_clause_22_transfers_are_made)
{
	const uint32_t good = MMFR_WRITE(PHY_ADDRESS, BMCR, BMCR_POWER_DOWN);
	const uint32_t bad[] = { good & ~(1U << 30), good | (1U << 29),
				 good ^ (3U << 16) };
	unsigned int transfers = nic.mdio_transfers;

	for (size_t i = 0; i < ARRAY_SIZE(bad); i++) {
		assert_refused(
			CNA_E_DENIED, CNA_SMC_REG_WRITE,
			(struct cna_smc_args){ .x1 = MMFR, .x2 = bad[i] });
	}
	assert_int_equal(reg_read(MMFR), 0);
	assert_int_equal(reg_read(EIR), 0);
	reg_write(MMFR, 0);
	assert_int_equal(nic.mdio_transfers, transfers);
}

TEST(a_hung_mdio_bus_times_out_with_the_clock_stopped)
{
	nic.mdio_hangs = true;
	assert_int_equal(linux_reads_phy(PHY_ADDRESS, PHY_ID), 0xffff);
	assert_int_equal(counter(CNA_COUNT_MDIO_TIMEOUTS), 1);
}

TEST(an_mdio_timeout_is_not_taken_for_a_mode)
{
	for (unsigned int reads = 1; reads < 8; reads++) {
		unsigned int start = nic.mdio_transfers;

		phy_plug(FULL_10);
		while (nic.mdio_transfers < start + reads + 1) {
			nic.mdio_hangs = nic.mdio_transfers == start + reads;
			board_tick();
		}
		nic.mdio_hangs = false;
		assert_mac_follows(FULL_10);
	}
}

TEST(a_tick_makes_at_most_one_mdio_transfer)
{
	phy_plug(FULL_100);
	while (!nic_matches_link()) {
		unsigned int before = nic.mdio_transfers;

		board_tick();
		assert_in_range(nic.mdio_transfers - before, 0, 1);
	}
}

TEST(a_steady_link_is_polled_seldom)
{
	unsigned int before = nic.mdio_transfers;

	board_run(SECOND_US);
	assert_in_range(nic.mdio_transfers - before, 1, 5);
}

/* Each round leaves the cursors somewhere else, and frames in every queue. */
TEST(queued_frames_survive_speed_changes)
{
	for (unsigned int round = 0; round < 6; round++) {
		enum link_mode mode = round % 2 == 0 ? FULL_100 : FULL_1000;

		board.interrupt = NULL;
		board.wire_is_slow = true;
		service.stalled = true;
		service.to_send = 90;
		queue_linux_frames(70, 200);
		assert_int_equal(driver_flush(&eth0), CNA_OK);
		arrive_for_service(50);
		arrive_for_linux(55);
		board_run(5 * SLOWEST_US);

		/* The monitor has yet to see that these have left. */
		while (nic.starts == round + 1) {
			if (nic_matches_link()) {
				assert_int_equal(nic_transmit(7), 7);
				phy_plug(mode);
			}
			board_tick();
		}
		assert_true(nic_matches_link());
		settle();
	}
	assert_int_equal(service.received, 6 * 50);
	assert_int_equal(eth0.received, 6 * 55);
	assert_int_equal(nic.garbled, 0);
}

TEST(a_frame_that_leaves_just_before_a_restart_is_not_sent_again)
{
	board.wire_is_slow = true;
	service.to_send = 200;
	board_run(5 * SLOWEST_US);
	phy_plug(FULL_100);
	while (nic.starts == 1) {
		assert_int_equal(nic_transmit(1), 1);
		board_tick();
	}
	settle();
}

TEST(a_restart_keeps_linuxs_settings)
{
	reg_write(RCR, RCR_PROM);
	phy_plug(FULL_100);
	assert_mac_follows(FULL_100);
	clear_interrupts();
	assert_true(arrive(frame_udp(&LINUX, &PEER, 60), FOR_LINUX));
	assert_true(board_irq());
	settle();
}

TEST(a_restart_makes_good_a_lost_interrupt)
{
	phy_plug(FULL_100);
	assert_mac_follows(FULL_100);
	assert_int_equal(reg_read(EIR), EIR_TXF | EIR_RXF);
	assert_true(board_irq());
}
