/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <arch_helpers.h>
#include <lib/mmio.h>

#include <n8m_private.h>
#include <platform_def.h>

/* CCGR 71, from Linux 5.10's clk-imx8mq.c. */
#define SNVS_GATE (IMX_CCM_BASE + 0x4470U)
#define GATE_ON	  3U

void n8m_snvs_clock_on(void)
{
	mmio_write_32(SNVS_GATE, GATE_ON);
	/* The gate is open before SNVS, another slave, is accessed. */
	dsbsy();
}
