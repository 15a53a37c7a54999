/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* What the boot loader says of its record, and the state that follows. */

#include <string.h>

#include "cna_linux.h"
#include "t_firewall.h"
#include "update.h"

static bool is_text(const char *text, size_t size)
{
	size_t length = 0U;

	while ((length < size) && (text[length] >= ' ') &&
	       (text[length] <= '~')) {
		length++;
	}
	return (length < size) && (text[length] == '\0');
}

static bool is_valid_slot(const struct cna_slot *slot)
{
	return (slot->state <= CNA_SLOT_SPARE) && (slot->size <= CNA_IMAGE_MAX);
}

static bool is_valid(const struct cna_boot_report *report)
{
	bool names_slot = (report->stage == CNA_STAGE_BOOTING)
				  ? (report->running_slot < CNA_SLOTS)
				  : (report->running_slot == CNA_SLOT_NONE);

	return (report->version == CNA_UPDATE_VERSION) &&
	       (report->stage <= CNA_STAGE_INSTALLED) && names_slot &&
	       ((report->flags & ~CNA_REPORT_FLAGS) == 0U) &&
	       (report->code < CNA_CODES) && is_valid_slot(&report->slots[0]) &&
	       is_valid_slot(&report->slots[1]) &&
	       is_text(report->board, sizeof(report->board)) &&
	       is_text(report->reason, sizeof(report->reason));
}

static bool is_in_turn(uint32_t stage)
{
	if (update.status.state == CNA_UPDATE_STARTING) {
		return stage == (update_is_hold_boot() ? CNA_STAGE_HOLDING
						       : CNA_STAGE_BOOTING);
	}
	return (update.status.state == CNA_UPDATE_INSTALLING) &&
	       (stage != CNA_STAGE_BOOTING);
}

static uint32_t state_after(const struct cna_boot_report *report)
{
	if (report->stage == CNA_STAGE_HOLDING) {
		return CNA_UPDATE_HOLD;
	}
	if (report->stage == CNA_STAGE_INSTALLED) {
		return CNA_UPDATE_INSTALLED;
	}
	return (report->slots[report->running_slot].state == CNA_SLOT_TRIAL)
		       ? CNA_UPDATE_TRIAL
		       : CNA_UPDATE_RUNNING;
}

static int take(struct cna *cna, const struct cna_boot_report *report)
{
	struct cna_update_status *status = &update.status;

	if (!is_valid(report)) {
		return CNA_E_INVALID;
	}
	if (!is_in_turn(report->stage)) {
		return CNA_E_DENIED;
	}
	/* A stale CONFIRM would let Linux confirm a trial by resetting. */
	if ((report->stage != CNA_STAGE_HOLDING) &&
	    !cna_port_keep_request(CNA_REQUEST_NONE, CNA_HOLD_NONE)) {
		return CNA_E_AGAIN;
	}
	if ((report->flags & CNA_REPORT_QUARANTINE) != 0U) {
		(void)t_firewall_set_quarantine(cna, CNA_NEVER);
	}
	status->report = *report;
	status->state = state_after(report);
	(void)memset(&status->upload, 0, sizeof(status->upload));
	if (status->state == CNA_UPDATE_TRIAL) {
		status->trial_ends_us =
			cna_port_now_us() +
			(update.setup.trial_seconds * UPDATE_US_PER_SECOND);
		update.reset_us = status->trial_ends_us;
	}
	return CNA_OK;
}

int cna_loader_report(uint64_t address, uint64_t size)
{
	struct cna *cna = cna_lock();
	struct cna_boot_report report;
	struct cna_linux_ptr from;

	if (size != sizeof(report)) {
		return update_finish(cna, CNA_E_INVALID);
	}
	if (!cna_linux_check(cna, address, sizeof(report), &from)) {
		return update_finish(cna, CNA_E_RANGE);
	}
	cna_port_linux_read(&report, from, sizeof(report));
	return update_finish(cna, take(cna, &report));
}

int cna_loader_hold(void)
{
	struct cna *cna = cna_lock();

	if ((update.status.state != CNA_UPDATE_STARTING) ||
	    update_is_hold_boot()) {
		return update_finish(cna, CNA_E_DENIED);
	}
	update_leave_request(cna, CNA_REQUEST_HOLD, CNA_HOLD_NO_VALID_SLOT, 0U);
	return update_finish(cna, CNA_OK);
}
