/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * A watchdog for Linux, in place of the one that the monitor has taken. The
 * call is that of Linux's arm_smc_wdt.c, whose two errors have our numbers.
 */

#include <cna/port.h>
#include <mx8_private.h>

#define SECONDS_MAX 86400U

enum operation {
	INIT,
	SET_TIMEOUT,
	ENABLE,
	PET,
	GET_TIME_LEFT,
};

/* One word each, so cores that race harm only Linux's own deadline. */
static volatile uint64_t timeout_us = SECONDS_MAX * (uint64_t)MX8_US_PER_SECOND;
static volatile uint64_t deadline_us = CNA_NEVER;

int mx8_linux_watchdog_call(uint32_t operation, uint32_t argument,
			    uint64_t results[2])
{
	uint64_t now_us = cna_port_now_us();
	uint64_t ends_us = deadline_us;
	bool runs = ends_us != CNA_NEVER;

	switch (operation) {
	case INIT:
		results[0] = 1U;
		results[1] = SECONDS_MAX;
		return CNA_OK;
	case SET_TIMEOUT:
		if ((argument == 0U) || (argument > SECONDS_MAX)) {
			return CNA_E_INVALID;
		}
		timeout_us = argument * (uint64_t)MX8_US_PER_SECOND;
		break;
	case ENABLE:
		runs = argument != 0U;
		break;
	case PET:
		break;
	case GET_TIME_LEFT:
		if (runs && (ends_us > now_us)) {
			results[0] = (ends_us - now_us) / MX8_US_PER_SECOND;
		}
		return CNA_OK;
	default:
		return CNA_E_NOT_SUPPORTED;
	}
	deadline_us = runs ? now_us + timeout_us : CNA_NEVER;
	return CNA_OK;
}

bool mx8_linux_watchdog_has_run_out(void)
{
	return cna_port_now_us() >= deadline_us;
}
