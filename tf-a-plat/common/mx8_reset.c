/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * The board's reset. Sources: Linux 5.10's clk-imx8mq.c and TF-A's
 * imx8m_psci_common.c.
 */

#include <arch_helpers.h>
#include <lib/mmio.h>

#include <cna/port.h>
#include <mx8_private.h>
#include <platform_def.h>

/* Linux can close a gate at any time, so each access opens it first. */
#define WDOG1_GATE MX8_CCM_GATE(83U)

#define WCR_SET_ONCE	 (WDOG_WCR_WDBG | WDOG_WCR_WDE | WDOG_WCR_WDT)
/* Not a delay: Linux can stop the counter. At 66 MHz these take over 60 ms. */
#define RESET_WAIT_READS 4000000U

/* WDA and SRS each ask for a reset when they are written as 0. */
static void request_reset(uint16_t bits)
{
	mmio_write_32(WDOG1_GATE, MX8_GATE_ON);
	dsbsy();
	mmio_write_16(IMX_WDOG_BASE,
		      (mmio_read_16(IMX_WDOG_BASE) & WCR_SET_ONCE) |
			      WDOG_WCR_WDE | bits);
	for (uint32_t i = 0U; i < RESET_WAIT_READS; i++) {
		(void)mmio_read_16(IMX_WDOG_BASE);
	}
}

void cna_reset_board(void)
{
	/* Linux runs no more. */
	cna_port_lock();
	mx8_gather_cores();
	mx8_keep_the_rest();
	for (;;) {
		/* WDOG_B resets the whole board, but its pad is Linux's. */
		request_reset(WDOG_WCR_SRS);
		request_reset(WDOG_WCR_SRE | WDOG_WCR_WDA);
	}
}
