/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "cna_limits.h"
#include "cna_settings.h"
#include "sandbox_share.h"

/* An idle service saves up this much. */
#define BURST_US      (4U * SANDBOX_SLICE_US)
/* Only a debugger or an emulator's host can stretch a slice beyond this. */
#define CHARGE_MAX_US (2U * SANDBOX_SLICE_US)
/*
 * A tick that falls due during a slice in Linux's call is taken before Linux's
 * next instruction. A rest after each slice keeps it from adding a second one.
 */
#define REST_DIVISOR  5U

static uint64_t time_to_earn(uint64_t used_us)
{
	uint32_t percent = cna_settings()->cpu_percent;

	return (used_us * 100U + percent - 1U) / percent;
}

static uint64_t capped(uint64_t us)
{
	return (us < CHARGE_MAX_US) ? us : CHARGE_MAX_US;
}

void sandbox_share_charge(struct sandbox_share *share, uint64_t start_us,
			  uint64_t end_us, uint64_t used_us)
{
	uint64_t advance_us = time_to_earn(BURST_US - SANDBOX_SLICE_US);

	share->paid_until_us = cna_max64(share->paid_until_us, start_us);
	/* guard: cpu-share */
	share->paid_until_us += time_to_earn(capped(used_us));
	share->rested_us = end_us + (capped(end_us - start_us) / REST_DIVISOR);
	share->ready_us = (share->paid_until_us > share->rested_us + advance_us)
				  ? share->paid_until_us - advance_us
				  : share->rested_us;
}
