/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "update_rules.h"
#include "board.h"
#include "linux_ram.h"
#include "update_platform.h"

#define STATE rules.status.state

struct rules rules;

static bool is_hold_boot(void)
{
	return rules.setup.request == CNA_REQUEST_HOLD;
}

static int ask(uint32_t request, uint32_t hold_reason, uint64_t grace_us)
{
	uint64_t reset_us = board.now_us + (platform.snvs_fails ? 0 : grace_us);

	/* A second request cannot put the reset off. */
	if (STATE != CNA_UPDATE_RESETTING || reset_us < rules.reset_us) {
		rules.reset_us = reset_us;
	}
	STATE = CNA_UPDATE_RESETTING;
	rules.status.trial_ends_us = CNA_NEVER;
	rules.status.lease_ends_us = CNA_NEVER;
	rules.request = request;
	rules.hold_reason = hold_reason;
	rules.quarantined |= request == CNA_REQUEST_HOLD;
	return CNA_OK;
}

void rules_tick(void)
{
	if (board.now_us >= rules.status.lease_ends_us) {
		(void)ask(CNA_REQUEST_HOLD, CNA_HOLD_LEASE, 0);
	}
}

uint64_t rules_lease_used_seconds(void)
{
	uint64_t left_us = rules.status.lease_ends_us - board.now_us;

	return (rules.setup.lease_seconds * SECOND_US - left_us) / SECOND_US;
}

static void start_lease(uint64_t used_seconds)
{
	uint64_t seconds = rules.setup.lease_seconds;

	if (seconds != 0 && !is_hold_boot()) {
		seconds -= used_seconds < seconds ? used_seconds : seconds;
		rules.status.lease_ends_us = board.now_us + seconds * SECOND_US;
	}
}

void rules_boot(const struct cna_update_setup *setup)
{
	rules = (struct rules){
		.setup = *setup,
		.status = { .state = CNA_UPDATE_STARTING,
			    .trial_ends_us = CNA_NEVER,
			    .lease_ends_us = CNA_NEVER,
			    .report.running_slot = CNA_SLOT_NONE },
		.request = setup->request,
		.hold_reason = setup->hold_reason,
		.reset_us = CNA_NEVER,
	};
	if (is_hold_boot()) {
		rules.status.hold_reason = setup->hold_reason;
		rules.quarantined = true;
	}
	if (setup->is_firmware_trial) {
		rules.reset_us =
			board.now_us + setup->trial_seconds * SECOND_US;
	}
	start_lease(setup->lease_used_seconds + 1ULL);
	rules_tick();
}

int rules_request(uint32_t request)
{
	bool in_trial = STATE == CNA_UPDATE_TRIAL;
	bool may_leave =
		STATE == CNA_UPDATE_HOLD || STATE == CNA_UPDATE_INSTALLED;
	bool allowed;

	switch (request) {
	case CNA_REQUEST_HOLD:
		return ask(request, CNA_HOLD_REQUESTED, CNA_REQUEST_GRACE_US);
	case CNA_REQUEST_NONE:
		allowed = may_leave;
		break;
	case CNA_REQUEST_CONFIRM:
		allowed = in_trial;
		break;
	case CNA_REQUEST_REVERT:
		allowed = in_trial || may_leave;
		break;
	default:
		return CNA_E_INVALID;
	}
	return allowed ? ask(request, CNA_HOLD_NONE, CNA_REQUEST_GRACE_US)
		       : CNA_E_DENIED;
}

int rules_renew_lease(void)
{
	if (rules.setup.lease_seconds == 0 || STATE == CNA_UPDATE_RESETTING) {
		return CNA_E_DENIED;
	}
	start_lease(0);
	return CNA_OK;
}

int rules_hand_over(uint64_t size)
{
	if (STATE != CNA_UPDATE_HOLD) {
		return CNA_E_DENIED;
	}
	if (size < 1 || size > CNA_IMAGE_MAX) {
		return CNA_E_INVALID;
	}
	STATE = CNA_UPDATE_INSTALLING;
	rules.status.upload.size = (uint32_t)size;
	return CNA_OK;
}

static uint32_t state_after(const struct cna_boot_report *report)
{
	bool starting = STATE == CNA_UPDATE_STARTING;
	bool installing = STATE == CNA_UPDATE_INSTALLING;

	if (report->stage == CNA_STAGE_BOOTING && starting && !is_hold_boot()) {
		uint32_t slot = report->slots[report->running_slot].state;
		bool on_trial = slot == CNA_SLOT_TRIAL ||
				(report->flags & CNA_REPORT_FIRMWARE) != 0;

		return on_trial ? CNA_UPDATE_TRIAL : CNA_UPDATE_RUNNING;
	}
	if (report->stage == CNA_STAGE_HOLDING &&
	    (installing || (starting && is_hold_boot()))) {
		return CNA_UPDATE_HOLD;
	}
	if (report->stage == CNA_STAGE_INSTALLED && installing) {
		return CNA_UPDATE_INSTALLED;
	}
	return CNA_UPDATE_OFF;
}

int rules_report(const struct cna_boot_report *report)
{
	uint32_t next = state_after(report);

	if (next == CNA_UPDATE_OFF) {
		return CNA_E_DENIED;
	}
	/* The request has been served. */
	if (next != CNA_UPDATE_HOLD) {
		rules.request = CNA_REQUEST_NONE;
		rules.hold_reason = CNA_HOLD_NONE;
		if (platform.snvs_fails) {
			return CNA_E_AGAIN;
		}
	}
	rules.reset_us = CNA_NEVER;
	if (next == CNA_UPDATE_TRIAL) {
		rules.reset_us =
			board.now_us + rules.setup.trial_seconds * SECOND_US;
		rules.status.trial_ends_us = rules.reset_us;
	}
	STATE = next;
	rules.status.report = *report;
	rules.status.upload.size = 0;
	rules.quarantined |= (report->flags & CNA_REPORT_QUARANTINE) != 0;
	return CNA_OK;
}

int rules_hold(void)
{
	if (STATE != CNA_UPDATE_STARTING || is_hold_boot()) {
		return CNA_E_DENIED;
	}
	return ask(CNA_REQUEST_HOLD, CNA_HOLD_NO_VALID_SLOT, 0);
}

int rules_poll(uint64_t *size)
{
	*size = STATE == CNA_UPDATE_INSTALLING ? rules.status.upload.size : 0;
	return is_hold_boot() ? CNA_OK : CNA_E_DENIED;
}

int rules_fetch(uint64_t address, uint64_t offset, uint64_t length)
{
	unsigned __int128 wide = length;

	if (STATE != CNA_UPDATE_INSTALLING) {
		return CNA_E_DENIED;
	}
	if (length > CNA_FETCH_MAX ||
	    offset + wide > rules.status.upload.size) {
		return CNA_E_INVALID;
	}
	if (address < RAM_BASE || address + wide > RAM_END ||
	    linux_ram.bad_address - address < length) {
		return CNA_E_RANGE;
	}
	return CNA_OK;
}
