/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * The first watchdog, which is the one that is wired to the board's reset.
 * Sources: Linux 5.10's imx2_wdt.c and TF-A's imx8m_psci_common.c.
 */

#include <lib/mmio.h>

#include <cna/manifest.h>
#include <cna/port.h>
#include <mx8_private.h>
#include <platform_def.h>

#define WCR_SET_ONCE	     (WDOG_WCR_WDBG | WDOG_WCR_WDE | WDOG_WCR_WDT)
/* WDA and SRS each ask for a reset when they are written as 0. */
#define WCR_NO_RESET	     (WDOG_WCR_WDA | WDOG_WCR_SRS)
/* The timeout is in half seconds, less one. */
#define WCR_TIMEOUT(seconds) (((2U * (seconds)) - 1U) << 8)

/* Not a delay, which needs the counter. At 66 MHz these take over 60 ms. */
#define RESET_WAIT_READS 4000000U

static bool is_ours;

static void set_control(uint32_t bits)
{
	uint16_t value;

	/* guard: reset-opens-gate */
	mx8_open_gate(MX8_WDOG_GATE);
	value = (uint16_t)((mmio_read_16(IMX_WDOG_BASE) & WCR_SET_ONCE) |
			   WDOG_WCR_WDE | bits);
	/* As imx2_wdt.c: by ERR004346, SRS needs two writes within 30 us. */
	for (uint32_t i = 0U; i < 3U; i++) {
		mmio_write_16(IMX_WDOG_BASE, value);
	}
}

void mx8_watchdog_setup(void)
{
	uint32_t seconds = cna_manifest_number("lockdown.watchdog_seconds");

	is_ours = seconds != 0U;
	/* guard: watchdog-started */
	if (is_ours) {
		set_control(WCR_TIMEOUT(seconds) | WDOG_WCR_WDT | WCR_NO_RESET);
		/* In case it was running already, with another timeout. */
		mx8_watchdog_feed();
	}
}

bool mx8_watchdog_is_ours(void)
{
	return mx8_watchdog_is_locked() &&
	       ((mmio_read_16(IMX_WDOG_BASE) & WDOG_WCR_WDE) != 0U);
}

void mx8_watchdog_feed(void)
{
	if (is_ours) {
		mx8_open_gate(MX8_WDOG_GATE);
		mmio_write_16(IMX_WDOG_BASE + WDOG_WSR, 0x5555U);
		mmio_write_16(IMX_WDOG_BASE + WDOG_WSR, 0xaaaaU);
	}
}

static void request_reset(uint32_t bits)
{
	set_control(bits);
	for (uint32_t i = 0U; i < RESET_WAIT_READS; i++) {
		(void)mmio_read_16(IMX_WDOG_BASE);
	}
}

void mx8_reset_board(enum cna_boot_cause cause)
{
	/* Every other core comes to wait for it, so none changes the cause. */
	cna_port_lock();
	mx8_keep_cause(cause);
	mx8_tick_all_cores();
	for (;;) {
		/* WDOG_B resets the whole board, unless Linux has its pad. */
		request_reset(WDOG_WCR_SRS);
		/* guard: internal-reset */
		request_reset(WDOG_WCR_SRE | WDOG_WCR_WDA);
	}
}

void cna_reset_board(void)
{
	mx8_reset_board(CNA_CAUSE_MONITOR);
}
