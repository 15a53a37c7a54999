/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <cna/port.h>

#include "cna_limits.h"
#include "lease.h"

static struct lease {
	uint64_t ends_us;
	uint32_t seconds;
	uint32_t kept_seconds; /* as the platform has them */
} lease;

void lease_start(uint32_t seconds, uint32_t used_seconds)
{
	uint64_t left = seconds - cna_min(used_seconds, seconds);

	lease = (struct lease){ cna_port_now_us() + (left * US_PER_SECOND),
				seconds, UINT32_MAX };
}

uint64_t lease_ends_us(void)
{
	return (lease.seconds == 0U) ? CNA_NEVER : lease.ends_us;
}

bool lease_has_ended(void)
{
	uint64_t now_us = cna_port_now_us();
	uint64_t left;
	uint32_t used;

	if ((lease.seconds == 0U) || (now_us >= lease.ends_us)) {
		return lease.seconds != 0U;
	}
	left = ((lease.ends_us - now_us - 1U) / US_PER_SECOND) + 1U;
	used = lease.seconds - (uint32_t)left;
	if ((used != lease.kept_seconds) && cna_port_keep_lease(used)) {
		lease.kept_seconds = used;
	}
	return false;
}
