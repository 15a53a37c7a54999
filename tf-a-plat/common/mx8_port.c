/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The core's port. Its clock is in mx8_tick.c, its copies in assembly. */

#include <arch_helpers.h>
#include <lib/mmio.h>
#include <plat/common/platform.h>

#include <cna/enet.h>
#include <cna/port.h>
#include <cna/sandbox_port.h>
#include <mx8_platform.h>
#include <mx8_private.h>
#include <platform_def.h>

/* A ticket lock: TF-A's spinlock lets a busy core win again and again. */
static uint32_t next_ticket;
static uint32_t now_serving;
static uint64_t waited_us[PLATFORM_CORE_COUNT];

uint32_t cna_port_reg_read(uint32_t offset)
{
	return mmio_read_32(MX8_ENET_BASE + offset);
}

void cna_port_reg_write(uint32_t offset, uint32_t value)
{
	/* Or trusted frames could leave at a rate that the PHY cannot read. */
	if (offset == ENET_TDAR2) {
		/* guard: plls-before-trusted-frames */
		mx8_plls_keep(MX8_PLL_REGISTERS);
	}
	mmio_write_32(MX8_ENET_BASE + offset, value);
}

void cna_port_dma_barrier(void)
{
	/* ENET is outside the cores' shareability domains. */
	dmbsy();
}

uint32_t cna_port_dma_address(const volatile void *memory)
{
	return (uint32_t)(uintptr_t)memory;
}

void cna_port_cache_clean(const void *memory, size_t size)
{
	clean_dcache_range((uintptr_t)memory, size);
}

/* Inline: for a small frame, inv_dcache_range() spends more on setting up. */
void cna_port_cache_invalidate(const void *memory, size_t size)
{
	uintptr_t end = (uintptr_t)memory + size;

	for (uintptr_t line =
		     round_down((uintptr_t)memory, CACHE_WRITEBACK_GRANULE);
	     line < end; line += CACHE_WRITEBACK_GRANULE) {
		dcivac(line);
	}
	dsbsy();
}

bool cna_port_linux_read(void *to, struct cna_linux_ptr from, size_t size)
{
	return mx8_linux_copy(to, (const void *)from.address, size) != NULL;
}

bool cna_port_linux_write(struct cna_linux_ptr to, const void *from,
			  size_t size)
{
	return mx8_linux_copy((void *)to.address, from, size) != NULL;
}

void cna_port_raise_linux_irq(void)
{
	plat_ic_set_interrupt_pending(MX8_ENET_IRQ);
}

static void wait_for(uint32_t ticket)
{
	uint64_t start_us = cna_port_now_us();

	while (__atomic_load_n(&now_serving, __ATOMIC_ACQUIRE) != ticket) {
		wfe();
	}
	isb();
	waited_us[plat_my_core_pos()] += cna_port_now_us() - start_us;
}

void cna_port_lock(void)
{
	uint32_t ticket;

	/*
	 * Without that clock, an access to ENET stalls. Before the wait, so
	 * that the core that stopped it frees a stalled holder at its next
	 * tick.
	 */
	/* guard: bus-clock-kept */
	mx8_plls_keep(1U);
	ticket = __atomic_fetch_add(&next_ticket, 1U, __ATOMIC_RELAXED);
	if (__atomic_load_n(&now_serving, __ATOMIC_ACQUIRE) != ticket) {
		wait_for(ticket);
	}
}

uint64_t cna_port_lock_waits_us(void)
{
	return waited_us[plat_my_core_pos()];
}

void cna_port_unlock(void)
{
	__atomic_store_n(&now_serving, now_serving + 1U, __ATOMIC_RELEASE);
	/* The store is visible before the waiting cores wake. */
	dsbish();
	sev();
}
