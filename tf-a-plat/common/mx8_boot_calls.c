/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Calls that the boot loader makes, and then closes until the next reset. */

#include <mx8_private.h>
#include <mx8_secrets.h>

/* Set before a second core starts, so Linux cannot even contend for a lock. */
static bool closed;

/* Out of its turn, a call about secrets is as unknown as a closed one. */
static int result_of(bool is_done)
{
	return is_done ? CNA_OK : CNA_E_NOT_SUPPORTED;
}

int mx8_boot_call(uint32_t function, const struct cna_smc_args *args,
		  uint64_t results[MX8_BOOT_RESULTS])
{
	if (closed) {
		return CNA_E_NOT_SUPPORTED;
	}

	switch (function) {
	case CNA_BOOT_VERSION:
		results[0] = CNA_BOOT_CALLS_VERSION;
		results[1] = mx8_secrets_source();
		return CNA_OK;
	case CNA_BOOT_RPMB_KEY:
		return result_of(mx8_secrets_give_rpmb_key((uint8_t *)results));
	case CNA_BOOT_COUNT:
		return result_of(
			mx8_secrets_take_count(args->x1, args->x2, args->x3));
	case CNA_BOOT_CLOSE:
		mx8_secrets_stop_waiting();
		/* No Linux follows a hold. */
		closed = !mx8_is_hold_boot();
		return result_of(closed);
	default:
		return mx8_update_call(function, args, results);
	}
}
