/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <string.h>

#include <cna/port.h>

#include "board.h"
#include "bss.h"
#include "dma.h"
#include "linux_ram.h"
#include "lock_meter.h"
#include "nic.h"
#include "phy.h"
#include "referee.h"
#include "require.h"

#define INTERRUPT_STORM 1000U

struct board board;

void board_use_addresses(const struct party *trusted)
{
	memcpy(board.setup.trusted.mac, trusted->mac, CNA_MAC_SIZE);
	board.setup.trusted.ip = trusted->ip;
	board.setup.trusted.port = trusted->port;
	board.setup.trusted.shared = trusted->ip == LINUX.ip;
}

void board_power_on(void)
{
	board = (struct board){ .now_us = 1000000 };
	board.setup.linux_ram_base = RAM_BASE;
	board.setup.linux_ram_size = RAM_SIZE;
	board.setup.cpu_percent = 25;
	board.setup.share_percent = TRUSTED_SHARE;
	board.setup.fastest_us = FASTEST_US;
	board.setup.slowest_us = SLOWEST_US;
	memcpy(board.setup.linux_mac, LINUX.mac, CNA_MAC_SIZE);
	board_use_addresses(&TRUSTED);
	for (size_t core = 0; core < CORES; core++) {
		board.timers[core] = NEVER;
	}
	linux_ram = (struct linux_ram){ 0 };
	dma_power_on();
	nic_power_on();
	phy_power_on();
	referee_reset();
}

bool board_boot(unsigned int cores)
{
	bool has_phy;

	zero_the_products_bss();
	lock_meter_switch(false);
	has_phy = cna_init(&board.setup);
	lock_meter_switch(true);
	for (board.core = 0; board.core < cores; board.core++) {
		cna_tick();
	}
	board.core = 0;
	return has_phy;
}

static unsigned int earliest_timer(void)
{
	unsigned int earliest = 0;

	for (unsigned int core = 1; core < CORES; core++) {
		if (board.timers[core] < board.timers[earliest]) {
			earliest = core;
		}
	}
	return earliest;
}

void board_tick(void)
{
	unsigned int interrupted = board.core;

	board.core = earliest_timer();
	REQUIRE(board.timers[board.core] != NEVER, "G6: no timer is armed");
	if (board.timers[board.core] > board.now_us) {
		board.now_us = board.timers[board.core];
	}
	board.timers[board.core] = NEVER;
	cna_tick();
	REQUIRE(!board.locked, "a tick kept the lock");
	board.core = interrupted;
}

bool board_irq(void)
{
	return board.irq_pending || nic_interrupts();
}

void board_take_interrupts(void)
{
	for (unsigned int i = 0; board.interrupt != NULL && board_irq(); i++) {
		REQUIRE(i < INTERRUPT_STORM, "an interrupt storm");
		board.irq_pending = false;
		board.interrupt();
	}
}

static void run_until_quiet(void)
{
	do {
		board_take_interrupts();
	} while (!board.wire_is_slow && nic_transmit(UINT_MAX) > 0);
}

void board_run(uint64_t us)
{
	uint64_t end_us = board.now_us + us;

	run_until_quiet();
	while (board.timers[earliest_timer()] <= end_us) {
		board_tick();
		run_until_quiet();
	}
	board.now_us = end_us;
}

int smc(uint32_t function, uint64_t x1, uint64_t x2, uint64_t x3, uint64_t x4)
{
	const struct cna_smc_args args = { x1, x2, x3, x4 };
	uint64_t value = 0x5ec2e7;
	int result = cna_smc(function, &args, &value);

	REQUIRE(!board.locked, "a call kept the lock");
	board.result = value;
	return result;
}

static uint64_t good_smc(uint32_t function, uint32_t x1, uint32_t x2)
{
	int result = smc(function, x1, x2, 0, 0);

	REQUIRE(result == CNA_OK, "call %#x(%#x) gave %d", function, x1,
		result);
	return board.result;
}

/* A test's look takes no time, or it would move what it measures. */
uint64_t counter(enum cna_counter which)
{
	uint64_t wait_us = board.lock_wait_us;
	uint64_t value;

	board.lock_wait_us = 0;
	value = good_smc(CNA_SMC_COUNTER, which, 0);
	board.lock_wait_us = wait_us;
	return value;
}

uint32_t reg_read(uint32_t offset)
{
	return (uint32_t)good_smc(CNA_SMC_REG_READ, offset, 0);
}

void reg_write(uint32_t offset, uint32_t value)
{
	(void)good_smc(CNA_SMC_REG_WRITE, offset, value);
}

void board_port_call(void)
{
	REQUIRE(board.locked, "the core works without the lock");
	if (board.nic_is_quick) {
		(void)nic_transmit(1);
	}
}

void cna_port_dma_barrier(void)
{
	dma_barrier();
	board_port_call();
}

void cna_port_copy(void *to, const void *from, size_t size)
{
	lock_meter_add(BYTES_COPIED, size);
	memcpy(to, from, size);
}

void cna_port_raise_linux_irq(void)
{
	board.irq_pending = true;
}

uint64_t cna_port_now_us(void)
{
	return board.now_us;
}

void cna_port_arm_timer(uint32_t delay_us)
{
	REQUIRE(delay_us >= FASTEST_US && delay_us <= SLOWEST_US,
		"a tick in %u us is outside the configured rates", delay_us);
	board.timers[board.core] = board.now_us + delay_us;
}

uint32_t cna_port_boot_flags(void)
{
	return board.boot_flags;
}

bool cna_port_keep_flags(uint32_t flags)
{
	REQUIRE(board.locked, "flags are written without the lock");
	if (!board.flags_are_stuck) {
		board.boot_flags = (board.boot_flags &
				    (CNA_BOOT_QUARANTINE | CNA_BOOT_STORE)) |
				   flags;
	}
	return !board.flags_are_stuck;
}

void cna_port_lock(void)
{
	REQUIRE(!board.locked, "deadlock");
	board.now_us += board.lock_wait_us;
	board.lock_waits_us += board.lock_wait_us;
	board.locked = true;
	linux_ram_forget_reads();
}

void cna_port_unlock(void)
{
	REQUIRE(board.locked, "the lock was released twice");
	REQUIRE(nic.mdio_busy == 0, "an MDIO transfer outlasts the lock");
	dma_drain_stores();
	lock_meter_release();
	board.locked = false;
}
