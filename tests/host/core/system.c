/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "system.h"

void boot_firmware(void)
{
	service_reset();
	driver_load();
	assert_true(board_boot(CORES));
	board_run(SECOND_US / 2);
}

void boot_system(void)
{
	boot_firmware();
	driver_start();
	clear_interrupts();
}

void before_each_test(void)
{
	board_power_on();
	boot_system();
}

void settle(void)
{
	service.stalled = false;
	service.meanwhile = NULL;
	board.wire_is_slow = false;
	board.interrupt = driver_interrupt;
	nic.tx[LINUX_RING].starved = false;
	nic.tx[TRUSTED_RING].starved = false;
	board_run(SECOND_US / 10);
	assert_int_equal(driver_pending(&eth0), 0);
	assert_int_equal(service.to_send, 0);
	referee_check_all_delivered();
}

void queue_linux_frames(unsigned int count, size_t length)
{
	for (unsigned int i = 0; i < count; i++) {
		assert_true(driver_queue(
			&eth0, frame_udp(&LINUX, &PEER, length), 1, false));
	}
}

void arrive_for_linux(unsigned int count)
{
	for (unsigned int i = 0; i < count; i++) {
		assert_true(arrive(frame_udp(&PEER, &LINUX, 60 + i % 90),
				   FOR_LINUX));
	}
}

void arrive_for_service(unsigned int count)
{
	for (unsigned int i = 0; i < count; i++) {
		assert_true(arrive(frame_udp(&PEER, &TRUSTED, 60 + i % 90),
				   FOR_SERVICE));
	}
}

void fill_trusted_queue(void)
{
	service.stalled = true;
	for (unsigned int i = 0; i < QUEUE_SLOTS / BATCH; i++) {
		arrive_for_service(BATCH);
		board_tick();
		board_run(SLOWEST_US);
	}
	assert_true(referee_queue_is_full());
}

void clear_interrupts(void)
{
	reg_write(EIR, UINT32_MAX);
	board.irq_pending = false;
}

/* All that Linux, the NIC and the service can observe. */
struct view {
	uint64_t counters[CNA_COUNTERS_NOW];
	uint32_t nic_registers[REGISTERS_END / 4];
	uint64_t timers[CORES];
	uint32_t linux_ram_writes;
	uint32_t mdio_transfers;
	uint32_t irq;
	uint32_t service_runs;
};

static void look(struct view *view)
{
	for (unsigned int i = 0; i < CNA_COUNTERS_NOW; i++) {
		view->counters[i] = counter(i);
	}
	memcpy(view->nic_registers, nic.registers, sizeof(nic.registers));
	memcpy(view->timers, board.timers, sizeof(board.timers));
	view->linux_ram_writes = linux_ram.writes;
	view->mdio_transfers = nic.mdio_transfers;
	view->irq = board_irq();
	view->service_runs = service.runs;
}

static enum cna_counter counter_of(enum cna_result error)
{
	switch (error) {
	case CNA_E_NOT_SUPPORTED:
		return CNA_COUNT_NOT_SUPPORTED;
	case CNA_E_INVALID:
		return CNA_COUNT_INVALID;
	case CNA_E_DENIED:
		return CNA_COUNT_DENIED;
	case CNA_E_RANGE:
		return CNA_COUNT_RANGE;
	case CNA_E_CHAIN:
		return CNA_COUNT_CHAIN;
	case CNA_E_LENGTH:
		return CNA_COUNT_LENGTH;
	case CNA_E_STOPPED:
		return CNA_COUNT_STOPPED;
	default:
		return CNA_COUNT_AGAIN;
	}
}

void assert_refused(enum cna_result error, uint32_t function,
		    struct cna_smc_args args)
{
	struct view before;
	struct view after;

	look(&before);
	assert_int_equal(smc(function, args.x1, args.x2, args.x3, args.x4),
			 error);
	assert_int_equal(board.result, 0);
	look(&after);
	before.counters[counter_of(error)]++;
	assert_memory_equal(&before, &after, sizeof(before));
}
