/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The lease. What is used of it outlasts a reset, which Linux can cause. */

#include "update.h"

void update_start_lease(uint32_t used_seconds)
{
	uint32_t whole = update.setup.lease_seconds;
	uint64_t left = whole - cna_min(used_seconds, whole);

	update.status.lease_ends_us =
		cna_port_now_us() + (left * UPDATE_US_PER_SECOND);
	update.lease_kept_seconds = UINT32_MAX;
}

void update_follow_lease(struct cna *cna, uint64_t now_us)
{
	uint64_t ends_us = update.status.lease_ends_us;
	uint64_t left;
	uint32_t used;

	if ((update.setup.lease_seconds == 0U) || (ends_us == CNA_NEVER)) {
		return;
	}
	if (now_us >= ends_us) {
		update_leave_request(cna, CNA_REQUEST_HOLD, CNA_HOLD_LEASE, 0U);
		return;
	}
	left = ((ends_us - now_us - 1U) / UPDATE_US_PER_SECOND) + 1U;
	used = update.setup.lease_seconds - (uint32_t)left;
	if ((used != update.lease_kept_seconds) && cna_port_keep_lease(used)) {
		update.lease_kept_seconds = used;
	}
}

int cna_update_renew_lease(void)
{
	struct cna *cna = cna_lock();

	if ((update.setup.lease_seconds == 0U) ||
	    (update.status.state == CNA_UPDATE_RESETTING)) {
		return update_finish(cna, CNA_E_DENIED);
	}
	/* It does not run in a hold, and is whole after one. */
	if (!update_is_hold_boot()) {
		update_start_lease(0U);
		update_follow_lease(cna, cna_port_now_us());
	}
	return update_finish(cna, CNA_OK);
}
