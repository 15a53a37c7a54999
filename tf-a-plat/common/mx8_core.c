/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Where a core's controls must differ from how TF-A has left them. */

#include <arch_helpers.h>

#include <mx8_private.h>

void mx8_set_core_controls(void)
{
	/* Frames are not aligned, nor are Arm's memcpy's accesses. */
	write_sctlr_el3(read_sctlr_el3() & ~SCTLR_A_BIT);

	/* imx8_helpers.S would let Linux take this core out of coherency. */
	__asm__ volatile("msr actlr_el3, xzr");

	/*
	 * Armv8.0 lacks these bits. If they read as set all the same, TF-A 2.8
	 * lets Linux's cycle counter run on in the secure state.
	 */
	write_mdcr_el3(read_mdcr_el3() & ~(MDCR_SCCD_BIT | MDCR_MCCD_BIT));
}
