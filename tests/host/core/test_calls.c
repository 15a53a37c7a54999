/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The SMC interface: queries, and G5 for the arguments that describe a ring. */

#include "system.h"

static void assert_ring_refused(enum cna_result error, uint64_t address,
				uint64_t size, uint64_t first, uint64_t count)
{
	const struct cna_smc_args args = { address, size, first, count };

	assert_refused(error, CNA_SMC_TRANSMIT, args);
	assert_refused(error, CNA_SMC_RECEIVE, args);
}

TEST(version_is_1_0)
{
	assert_int_equal(smc(CNA_SMC_VERSION, 1, 2, 3, 4), CNA_OK);
	assert_int_equal(board.result, 0x10000);
}

TEST(missing_protections_are_reported)
{
	board_power_on();
	board.setup.missing_protections = CNA_PROTECT_DMA | CNA_PROTECT_TICK;
	boot_system();
	assert_int_equal(smc(CNA_SMC_PROTECTIONS, 0, 0, 0, 0), CNA_OK);
	assert_int_equal(board.result, CNA_PROTECT_DMA | CNA_PROTECT_TICK);
}

TEST(bus_errors_are_counted)
{
	cna_count_event(CNA_COUNT_BUS_ERRORS);
	assert_int_equal(counter(CNA_COUNT_BUS_ERRORS), 1);
}

TEST(unknown_functions_are_refused)
{
	const uint32_t functions[] = { 0, 0xc20000ff, 0xc20001ff, 0x82000100,
				       UINT32_MAX };

	for (size_t i = 0; i < ARRAY_SIZE(functions); i++) {
		assert_refused(CNA_E_NOT_SUPPORTED, functions[i],
			       (struct cna_smc_args){ 0 });
	}
}

TEST(unknown_counters_are_refused)
{
	const uint64_t numbers[] = { CNA_COUNTERS_NOW, 1ULL << 32, UINT64_MAX };

	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++) {
		assert_refused(CNA_E_INVALID, CNA_SMC_COUNTER,
			       (struct cna_smc_args){ .x1 = numbers[i] });
	}
}

TEST(ring_geometry_is_checked)
{
	const uint64_t ring = driver_tx_ring(&eth0);
	const uint64_t high = 1ULL << 32;

	assert_ring_refused(CNA_E_INVALID, ring, 0, 0, 1);
	assert_ring_refused(CNA_E_INVALID, ring, 4097, 0, 1);
	assert_ring_refused(CNA_E_INVALID, ring, (1ULL << 59) + 1, 0, 1);
	assert_ring_refused(CNA_E_INVALID, ring, 8, 8, 1);
	assert_ring_refused(CNA_E_INVALID, ring, 8, high, 1);
	assert_ring_refused(CNA_E_INVALID, ring, 8, 0, 0);
	assert_ring_refused(CNA_E_INVALID, ring, 8, 0, 9);
	assert_ring_refused(CNA_E_INVALID, ring, 8, 0, high + 1);
	assert_ring_refused(CNA_E_INVALID, ring + 16, 8, 0, 1);
}

TEST(rings_outside_linux_ram_are_refused)
{
	const uint64_t addresses[] = {
		0,	 RAM_BASE - 32,		  RAM_END - 7 * 32,
		RAM_END, RAM_BASE + (1ULL << 32), UINT64_MAX - 31,
	};

	arrive_for_linux(1);
	for (size_t i = 0; i < ARRAY_SIZE(addresses); i++) {
		assert_ring_refused(CNA_E_RANGE, addresses[i], 8, 0, 8);
	}
}

TEST(a_ring_larger_than_all_of_linux_ram_is_refused)
{
	board_power_on();
	board.setup.linux_ram_size = 4096;
	boot_system();
	assert_ring_refused(CNA_E_RANGE, RAM_BASE, 129, 128, 1);
}

TEST(the_largest_ring_may_end_where_ram_ends)
{
	struct descriptor *last = linux_ram_at(RAM_END - 32, 32);

	queue_linux_frames(1, 60);
	*last = *driver_tx_descriptor(&eth0, 0);
	assert_int_equal(
		smc(CNA_SMC_TRANSMIT, RAM_END - 4096 * 32, 4096, 4095, 1),
		CNA_OK);
	assert_int_equal(board.result, 1);
	assert_int_equal(nic_transmit(2), 1);
}

TEST(no_frames_move_while_linux_is_stopped)
{
	queue_linux_frames(1, 60);
	arrive_for_linux(1);
	driver_stop();
	assert_ring_refused(CNA_E_STOPPED, driver_tx_ring(&eth0), 8, 0, 1);
}
