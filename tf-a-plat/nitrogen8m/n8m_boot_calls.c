/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Calls that the boot loader makes, and then closes until the next reset. */

#include <n8m_boot_calls.h>
#include <n8m_secrets.h>

/* Set before a second core starts, so Linux cannot even contend for a lock. */
static bool closed;

bool n8m_boot_call(uint32_t function, const struct cna_smc_args *args,
		   uint64_t results[N8M_BOOT_RESULTS])
{
	if (closed) {
		return false;
	}

	switch (function) {
	case N8M_BOOT_VERSION:
		results[0] = N8M_BOOT_CALLS_VERSION;
		results[1] = n8m_secrets_source();
		return true;
	case N8M_BOOT_RPMB_KEY:
		return n8m_secrets_give_rpmb_key((uint8_t *)results);
	case N8M_BOOT_COUNT:
		return n8m_secrets_take_count(args->x1, args->x2, args->x3);
	case N8M_BOOT_CLOSE:
		closed = true;
		n8m_secrets_stop_waiting();
		return true;
	default:
		return false;
	}
}
