/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <arch_helpers.h>
#include <lib/mmio.h>

#include <mx8_private.h>
#include <platform_def.h>

/* Linux 5.10's clk-imx8mq.c and clk-imx8mp.c. */
#define SNVS_GATE MX8_CCM_GATE(71U)

void mx8_snvs_clock_on(void)
{
	mmio_write_32(SNVS_GATE, MX8_GATE_ON);
	/* The gate is open before SNVS, another slave, is accessed. */
	dsbsy();
}
