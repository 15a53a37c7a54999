/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * ENET's two PLLs. They share ANATOP with those that Linux needs, and no domain
 * can hold them. So the monitor looks at them, and a Linux that it catches
 * changing one loses ANATOP until the next reset.
 */

#include <arch_helpers.h>
#include <lib/mmio.h>

#include <cna/manifest.h>
#include <mx8_platform.h>
#include <mx8_private.h>
#include <platform_def.h>

static uint32_t at_boot[MX8_PLL_REGISTERS];
static bool closes_at_first_frame;
/* Any core may repair, and without the lock: its holder may be stalled. */
static bool uncounted_repair;

static uintptr_t address_of(size_t i)
{
	return IMX_ANAMIX_BASE + mx8_soc_plls[i].offset;
}

static bool has_changed(size_t i)
{
	return ((mmio_read_32(address_of(i)) ^ at_boot[i]) &
		mx8_soc_plls[i].mask) != 0U;
}

static void __attribute__((cold)) repair(void)
{
	/* First, so that Linux cannot undo the rest. */
	/* guard: plls-taken-away */
	mx8_close_anatop();
	/* Backwards: a PLL's dividers are right before it is switched on. */
	for (size_t i = MX8_PLL_REGISTERS; i-- > 0U;) {
		mmio_clrsetbits_32(address_of(i), mx8_soc_plls[i].mask,
				   at_boot[i] & mx8_soc_plls[i].mask);
	}
	dsbsy();
	__atomic_store_n(&uncounted_repair, true, __ATOMIC_RELAXED);
}

void mx8_plls_setup(void)
{
	closes_at_first_frame = cna_manifest_number("lockdown.plls") != 0U;
	for (size_t i = 0U; i < MX8_PLL_REGISTERS; i++) {
		at_boot[i] = mmio_read_32(address_of(i));
	}
}

void mx8_plls_keep(size_t registers)
{
	for (size_t i = 0U; i < registers; i++) {
		if (has_changed(i)) {
			repair();
		}
	}
}

void mx8_plls_tick(void)
{
	mx8_plls_keep(MX8_PLL_REGISTERS);
	if (__atomic_exchange_n(&uncounted_repair, false, __ATOMIC_RELAXED)) {
		cna_count_event(CNA_COUNT_CLOCK_REPAIRS);
	}
}

void mx8_plls_before_linux_frames(void)
{
	if (__atomic_load_n(&closes_at_first_frame, __ATOMIC_RELAXED)) {
		/* guard: plls-closed-by-key */
		mx8_close_anatop();
		__atomic_store_n(&closes_at_first_frame, false,
				 __ATOMIC_RELAXED);
	}
}
