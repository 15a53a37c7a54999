/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * An update's state: the service's requests, the boot loader's reports, and the
 * resets between them. Each function that is not static takes the lock.
 */

#include "cna_counters.h"
#include "cna_linux.h"
#include "lease.h"
#include "quarantine.h"

#define IN(state) (1U << (state))

static struct update {
	struct cna_update_setup setup;
	struct cna_boot_report report;
	enum cna_update_state state;
	uint32_t image_size; /* in the staging area, until the next report */
	uint64_t reset_us;   /* or CNA_NEVER */
} update;

static bool is_hold_boot(void)
{
	return update.setup.request == CNA_REQUEST_HOLD;
}

/* Counts a refusal, unlocks, and resets the board if that is due. */
static int finish(int result)
{
	bool is_due = cna_port_now_us() >= update.reset_us;

	if (result != CNA_OK) {
		cna_count(CNA_COUNT_BAD_UPDATE_CALLS, 1U);
	}
	cna_port_unlock();
	if (is_due) {
		cna_reset_board();
	}
	return result;
}

/* Keeps the request, and sets the time of the reset that delivers it. */
static void leave_request(uint32_t request, uint32_t hold_reason,
			  uint64_t grace_us)
{
	uint64_t reset_us = cna_port_now_us();

	/* First, since Linux notices a quarantine and can reset the board. */
	/* guard: unkept-request */
	if (cna_port_keep_request(request, hold_reason)) {
		reset_us += grace_us;
	}
	if (request == CNA_REQUEST_HOLD) {
		(void)quarantine_set(CNA_NEVER);
	}
	if ((update.state != CNA_UPDATE_RESETTING) ||
	    (reset_us < update.reset_us)) {
		update.reset_us = reset_us;
	}
	update.state = CNA_UPDATE_RESETTING;
	lease_start(0U, 0U);
}

static void follow_lease(void)
{
	/* guard: lease-ends */
	if (lease_has_ended()) {
		leave_request(CNA_REQUEST_HOLD, CNA_HOLD_LEASE, 0U);
	}
}

/* It does not run in a hold, and is whole after one. */
static void start_lease(uint32_t used_seconds)
{
	lease_start(is_hold_boot() ? 0U : update.setup.lease_seconds,
		    /* guard: lease-outlasts-resets */ used_seconds);
	follow_lease();
}

static void time_trial(bool is_trial)
{
	uint64_t us = update.setup.trial_seconds * US_PER_SECOND;

	update.reset_us = is_trial ? (cna_port_now_us() + us) : CNA_NEVER;
}

void cna_update_init(const struct cna_update_setup *setup)
{
	cna_port_lock();
	update = (struct update){
		.setup = *setup,
		.report.running_slot = CNA_SLOT_NONE,
		.state = setup->enabled ? CNA_UPDATE_STARTING : CNA_UPDATE_OFF,
	};
	/* The tick feeds the watchdog, even while the boot loader hangs. */
	time_trial(/* guard: first-report-due */ setup->is_firmware_trial);
	if (is_hold_boot()) {
		(void)quarantine_set(CNA_NEVER);
		(void)cna_port_keep_lease(0U);
	}
	/* A boot costs a second, or quick resets would stop the lease. */
	start_lease(setup->lease_used_seconds + 1U);
	cna_port_unlock();
}

bool cna_update_tick(void)
{
	bool is_resetting;

	if (!update.setup.enabled) {
		return false;
	}
	cna_port_lock();
	follow_lease();
	is_resetting = update.state == CNA_UPDATE_RESETTING;
	(void)finish(CNA_OK);
	return is_resetting;
}

int cna_read_update(struct cna_update_status *status)
{
	cna_port_lock();
	*status = (struct cna_update_status){
		.state = update.state,
		.hold_reason = is_hold_boot() ? update.setup.hold_reason : 0U,
		.trial_ends_us = (update.state == CNA_UPDATE_TRIAL)
					 ? update.reset_us
					 : CNA_NEVER,
		.lease_ends_us = lease_ends_us(),
		.upload.size = update.image_size,
		.report = update.report,
	};
	cna_port_unlock();
	return CNA_OK;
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

	cna_port_lock();
	if (request > CNA_REQUEST_REVERT) {
		return finish(CNA_E_INVALID);
	}
	if ((allowed[request] & IN(update.state)) == 0U) {
		return finish(CNA_E_DENIED);
	}
	leave_request(request,
		      (request == CNA_REQUEST_HOLD) ? CNA_HOLD_REQUESTED
						    : CNA_HOLD_NONE,
		      CNA_REQUEST_GRACE_US);
	return finish(CNA_OK);
}

int cna_update_renew_lease(void)
{
	cna_port_lock();
	if ((update.setup.lease_seconds == 0U) ||
	    (update.state == CNA_UPDATE_RESETTING)) {
		return finish(CNA_E_DENIED);
	}
	start_lease(0U);
	return finish(CNA_OK);
}

int cna_hand_over(uint64_t size)
{
	cna_port_lock();
	if (update.state != CNA_UPDATE_HOLD) {
		return finish(CNA_E_DENIED);
	}
	/* guard: image-fits */
	if ((size == 0U) || (size > CNA_IMAGE_MAX)) {
		return finish(CNA_E_INVALID);
	}
	update.image_size = (uint32_t)size;
	update.state = CNA_UPDATE_INSTALLING;
	return finish(CNA_OK);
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
	       (report->flags <= (CNA_REPORT_FLAGS | CNA_REPORT_FIRMWARE)) &&
	       (report->code < CNA_CODES) && is_valid_slot(&report->slots[0]) &&
	       is_valid_slot(&report->slots[1]);
}

static bool is_in_turn(uint32_t stage)
{
	if (update.state == CNA_UPDATE_STARTING) {
		return stage ==
		       (is_hold_boot() ? CNA_STAGE_HOLDING : CNA_STAGE_BOOTING);
	}
	return (update.state == CNA_UPDATE_INSTALLING) &&
	       (stage != CNA_STAGE_BOOTING);
}

static int take(const struct cna_boot_report *report)
{
	const struct cna_slot *slots = report->slots;

	if (!is_valid(report)) {
		return CNA_E_INVALID;
	}
	if (!is_in_turn(report->stage)) {
		return CNA_E_DENIED;
	}
	/* A stale CONFIRM would let Linux confirm a trial by resetting. */
	/* guard: stale-confirmation */
	if ((report->stage != CNA_STAGE_HOLDING) &&
	    !cna_port_keep_request(CNA_REQUEST_NONE, CNA_HOLD_NONE)) {
		return CNA_E_AGAIN;
	}
	if ((report->flags & CNA_REPORT_QUARANTINE) != 0U) {
		(void)quarantine_set(CNA_NEVER);
	}
	update.report = *report;
	update.image_size = 0U;
	if (report->stage == CNA_STAGE_HOLDING) {
		update.state = CNA_UPDATE_HOLD;
	} else if (report->stage == CNA_STAGE_INSTALLED) {
		update.state = CNA_UPDATE_INSTALLED;
	} else if ((slots[report->running_slot].state != CNA_SLOT_TRIAL) &&
		   /* guard: firmware-trial-timed */
		   ((report->flags & CNA_REPORT_FIRMWARE) == 0U)) {
		update.state = CNA_UPDATE_RUNNING;
	} else {
		update.state = CNA_UPDATE_TRIAL;
	}
	time_trial(update.state == CNA_UPDATE_TRIAL);
	return CNA_OK;
}

int cna_loader_report(uint64_t address, uint64_t size)
{
	struct cna_boot_report report;

	cna_port_lock();
	if (size != sizeof(report)) {
		return finish(CNA_E_INVALID);
	}
	if (!cna_linux_read(&report, address, sizeof(report))) {
		return finish(CNA_E_RANGE);
	}
	return finish(take(&report));
}

int cna_loader_hold(void)
{
	cna_port_lock();
	if ((update.state != CNA_UPDATE_STARTING) || is_hold_boot()) {
		return finish(CNA_E_DENIED);
	}
	leave_request(CNA_REQUEST_HOLD, CNA_HOLD_NO_VALID_SLOT, 0U);
	return finish(CNA_OK);
}

int cna_loader_poll(uint64_t *size)
{
	cna_port_lock();
	*size = (update.state == CNA_UPDATE_INSTALLING) ? update.image_size
							: 0U;
	return finish(is_hold_boot() ? CNA_OK : CNA_E_DENIED);
}

int cna_loader_fetch(uint64_t address, uint64_t offset, uint64_t length)
{
	struct cna_linux_ptr to;

	cna_port_lock();
	if (update.state != CNA_UPDATE_INSTALLING) {
		return finish(CNA_E_DENIED);
	}
	if ((length > CNA_FETCH_MAX) || (offset > update.image_size) ||
	    (length > update.image_size - offset)) {
		return finish(CNA_E_INVALID);
	}
	if (!cna_linux_check(address, length, &to) ||
	    !cna_port_linux_write(to, &update.setup.staging[offset], length)) {
		return finish(CNA_E_RANGE);
	}
	return finish(CNA_OK);
}
