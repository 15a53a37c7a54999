// SPDX-License-Identifier: GPL-2.0+
/*
 * What ends a trial firmware that never gets as far as the record, which SPL
 * cannot write. Registers: Linux's snvs_lpgpr.c and imx2_wdt.c.
 */

#include <asm/io.h>
#include <asm/arch/imx-regs.h>
#include <linux/kernel.h>

/* Last, since it includes no types. */
#include <fsl_wdog.h>

#include "monitor.h"
#include "spl_trial.h"

#define SNVS_LPCR_REG  (SNVS_BASE_ADDR + 0x38)
#define LPCR_GPR_Z_DIS BIT(24)

/* BL31's word with the request: docs/reference/formats.md in CNA. */
#define REQUEST_WORD (SNVS_BASE_ADDR + 0x94)
#define REQUEST_MARK 0xc4b10000
#define REQUEST_BITS 0xf
/* Part of a hold's reason, so BL31 ignores it with any other request. */
#define TRIED	     BIT(2)

#define WATCHDOG_SECONDS_MAX 128U

bool trial_take_turn(bool has_started)
{
	u32 request = has_started ? CNA_REQUEST_CONFIRM : CNA_REQUEST_NONE;
	u32 word;

	setbits_le32(SNVS_LPCR_REG, LPCR_GPR_Z_DIS);
	word = readl(REQUEST_WORD);
	if ((word & ~REQUEST_BITS) != REQUEST_MARK)
		word = REQUEST_MARK | CNA_REQUEST_NONE;
	if (word != (REQUEST_MARK | request))
		return false;

	/* guard: firmware-tried-once */
	word |= TRIED;
	writel(word, REQUEST_WORD);

	return readl(REQUEST_WORD) == word;
}

void trial_start_watchdog(u32 seconds)
{
	struct watchdog_regs *wdog = (void *)WDOG1_BASE_ADDR;
	u32 half_seconds = 2 * clamp(seconds, 1U, WATCHDOG_SECONDS_MAX);

	/* The count is loaded as it is enabled, so the timeout comes first. */
	clrsetbits_le16(&wdog->wcr, WCR_WT_MSK, SET_WCR_WT((half_seconds - 1)));
	/* guard: firmware-trial-watchdog */
	setbits_le16(&wdog->wcr, WCR_WDE);
}
