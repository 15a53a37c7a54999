/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Requests for the boot loader, and the resets that deliver them. */

#include <string.h>

#include "t_firewall.h"
#include "update.h"

#define IN(state) (1U << (state))

struct update update;

void cna_update_init(const struct cna_update_setup *setup)
{
	struct cna *cna = cna_lock();

	(void)memset(&update, 0, sizeof(update));
	update.setup = *setup;
	update.status.state = CNA_UPDATE_STARTING;
	update.status.trial_ends_us = CNA_NEVER;
	update.status.lease_ends_us = CNA_NEVER;
	update.status.report.running_slot = CNA_SLOT_NONE;
	update.reset_us = CNA_NEVER;
	if (update_is_hold_boot()) {
		update.status.hold_reason = setup->hold_reason;
		(void)t_firewall_set_quarantine(cna, CNA_NEVER);
		(void)cna_port_keep_lease(0U);
	} else if (setup->lease_seconds != 0U) {
		/* A boot costs a second, or quick resets would stop the lease.
		 */
		update_start_lease(setup->lease_used_seconds + 1U);
		update_follow_lease(cna, cna_port_now_us());
	}
	cna_unlock(cna);
}

int update_finish(struct cna *cna, int result)
{
	bool is_due = (update.status.state != CNA_UPDATE_OFF) &&
		      (cna_port_now_us() >= update.reset_us);

	if (result != CNA_OK) {
		cna->counters[CNA_COUNT_BAD_UPDATE_CALLS]++;
	}
	cna_unlock(cna);
	if (is_due) {
		cna_reset_board();
	}
	return result;
}

void update_leave_request(struct cna *cna, uint32_t request,
			  uint32_t hold_reason, uint64_t grace_us)
{
	uint64_t reset_us = cna_port_now_us();

	/* First, since Linux notices a quarantine and can reset the board. */
	if (cna_port_keep_request(request, hold_reason)) {
		reset_us += grace_us;
	}
	if (request == CNA_REQUEST_HOLD) {
		(void)t_firewall_set_quarantine(cna, CNA_NEVER);
	}
	if ((update.status.state != CNA_UPDATE_RESETTING) ||
	    (reset_us < update.reset_us)) {
		update.reset_us = reset_us;
	}
	update.status.state = CNA_UPDATE_RESETTING;
	update.status.trial_ends_us = CNA_NEVER;
	update.status.lease_ends_us = CNA_NEVER;
}

int cna_update_request(uint32_t request)
{
	static const uint32_t allowed[] = {
		[CNA_REQUEST_NONE] =
			IN(CNA_UPDATE_HOLD) | IN(CNA_UPDATE_INSTALLED),
		[CNA_REQUEST_HOLD] = ~IN(CNA_UPDATE_OFF),
		[CNA_REQUEST_CONFIRM] = IN(CNA_UPDATE_TRIAL),
		[CNA_REQUEST_REVERT] = IN(CNA_UPDATE_TRIAL) |
				       IN(CNA_UPDATE_HOLD) |
				       IN(CNA_UPDATE_INSTALLED),
	};
	struct cna *cna = cna_lock();

	if (request > CNA_REQUEST_REVERT) {
		return update_finish(cna, CNA_E_INVALID);
	}
	if ((allowed[request] & IN(update.status.state)) == 0U) {
		return update_finish(cna, CNA_E_DENIED);
	}
	update_leave_request(cna, request,
			     (request == CNA_REQUEST_HOLD) ? CNA_HOLD_REQUESTED
							   : CNA_HOLD_NONE,
			     CNA_REQUEST_GRACE_US);
	return update_finish(cna, CNA_OK);
}

int cna_update_get_status(struct cna_update_status *status)
{
	struct cna *cna = cna_lock();

	*status = update.status;
	if (status->state == CNA_UPDATE_OFF) {
		status->trial_ends_us = CNA_NEVER;
		status->lease_ends_us = CNA_NEVER;
		status->report.running_slot = CNA_SLOT_NONE;
	}
	cna_unlock(cna);
	return CNA_OK;
}

bool cna_update_tick(void)
{
	struct cna *cna = cna_lock();
	bool is_resetting;

	update_follow_lease(cna, cna_port_now_us());
	is_resetting = update.status.state == CNA_UPDATE_RESETTING;
	(void)update_finish(cna, CNA_OK);
	return is_resetting;
}
