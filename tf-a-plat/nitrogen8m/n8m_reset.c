/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * The board's reset, and the flags that outlast it. Sources: Linux 5.10
 * (snvs_lpgpr.c, clk-imx8mq.c) and TF-A's imx8m_psci_common.c.
 */

#include <arch_helpers.h>
#include <lib/mmio.h>

#include <cna/manage.h>
#include <cna/port.h>
#include <n8m_private.h>
#include <platform_def.h>

/* Linux can close a gate at any time, so each access opens it first. */
#define WDOG1_GATE (IMX_CCM_BASE + 0x4530U)
#define GATE_ON	   3U

/* The mark is the format's version. Neither a dead bus nor power-on has it. */
#define SNVS_LPGPR0 (IMX_SNVS_BASE + 0x90U)
#define FLAGS_MARK  0xc4a10000U
#define FLAGS_MASK  (CNA_KEPT_QUARANTINE | CNA_KEPT_RULES)
#define ATTEMPTS    4U

/* A security violation then leaves them alone (NXP's SDK for the i.MX RT). */
#define LPCR_GPR_Z_DIS BIT_32(24)

#define WCR_SET_ONCE	 (WDOG_WCR_WDBG | WDOG_WCR_WDE | WDOG_WCR_WDT)
/* Not a delay: Linux can stop the counter. At 66 MHz these take over 60 ms. */
#define RESET_WAIT_READS 4000000U

/* Only a sandboxed service could release a quarantine. */
#ifdef CNA_SANDBOX
#define IS_MANAGED true
#else
#define IS_MANAGED false
#endif

uint32_t cna_port_boot_flags(void)
{
	uint32_t word;

	if (!IS_MANAGED) {
		return 0U;
	}
	n8m_snvs_clock_on();
	mmio_setbits_32(IMX_SNVS_BASE + SNVS_LPCR, LPCR_GPR_Z_DIS);
	word = mmio_read_32(SNVS_LPGPR0);
	return (((word & ~FLAGS_MASK) == FLAGS_MARK) ? (word & FLAGS_MASK)
						     : 0U) |
	       ((CNA_CFG_QUARANTINE_AT_BOOT != 0) ? CNA_BOOT_QUARANTINE : 0U);
}

bool cna_port_keep_flags(uint32_t flags)
{
	for (uint32_t i = 0U; i < ATTEMPTS; i++) {
		n8m_snvs_clock_on();
		mmio_write_32(SNVS_LPGPR0, FLAGS_MARK | flags);
		if (mmio_read_32(SNVS_LPGPR0) == (FLAGS_MARK | flags)) {
			return true;
		}
	}
	return false;
}

/* WDA and SRS each ask for a reset when they are written as 0. */
static void request_reset(uint16_t bits)
{
	mmio_write_32(WDOG1_GATE, GATE_ON);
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
	/* Linux moves no more frames. */
	cna_port_lock();
	for (;;) {
		/* WDOG_B resets the whole board, but its pad is Linux's. */
		request_reset(WDOG_WCR_SRS);
		request_reset(WDOG_WCR_SRE | WDOG_WCR_WDA);
	}
}
