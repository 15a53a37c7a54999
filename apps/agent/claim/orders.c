/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <string.h>

#include <cna/device.h>

#include "api/update.h"
#include "api/update_names.h"
#include "events/events.h"
#include "firmware/firmware.h"
#include "orders.h"
#include "store/store.h"

#define NOTE_SIZE 64U

static bool is_of_this_boot(const struct claim *claim)
{
	return claim->stage_boot == (uint16_t)store_boots();
}

static void forget_stage(void)
{
	struct claim claim = claim_get();

	if (claim.stage != CLAIM_STAGE_UNKNOWN) {
		claim.stage = CLAIM_STAGE_UNKNOWN;
		claim_put(&claim);
	}
}

/* An order by anyone but the holder is among the entries that were lost. */
void orders_start(void)
{
	if (events_were_lost()) {
		forget_stage();
	}
}

static enum claim_stage stage_of(const struct cna_update_status *update)
{
	switch (update->state) {
	case CNA_UPDATE_RUNNING:
		return CLAIM_STAGE_RUNNING;
	case CNA_UPDATE_TRIAL:
		return update_is_firmware_trial(update)
			       ? CLAIM_STAGE_FIRMWARE_TRIAL
			       : CLAIM_STAGE_TRIAL;
	default:
		/* A plain reset and a boot that fails both lead back to it. */
		return (update->hold_reason == CNA_HOLD_NO_VALID_SLOT)
			       ? CLAIM_STAGE_UNKNOWN
			       : CLAIM_STAGE_HOLD;
	}
}

static bool has_trial(const struct cna_slot *slots)
{
	return (slots[0].state == CNA_SLOT_TRIAL) ||
	       (slots[1].state == CNA_SLOT_TRIAL);
}

static bool is_any_installed(void)
{
	const struct cna_firmware_report *firmware = firmware_get();
	struct cna_update_status update;

	return ((firmware != NULL) && has_trial(firmware->slots)) ||
	       ((cna_update_get_status(&update) == CNA_OK) &&
		has_trial(update.report.slots));
}

static bool can_be_told(enum claim_stage stage, enum cna_update_request request)
{
	switch (stage) {
	case CLAIM_STAGE_RUNNING:
		return request == CNA_REQUEST_HOLD;
	case CLAIM_STAGE_TRIAL:
	case CLAIM_STAGE_FIRMWARE_TRIAL:
		return request != CNA_REQUEST_NONE;
	case CLAIM_STAGE_HOLD:
		/* A second hold makes way for the other kind of image. */
		return (request == CNA_REQUEST_NONE) ||
		       ((request == CNA_REQUEST_HOLD) && is_any_installed());
	default:
		return false;
	}
}

/* After an installation, a power cut or a watchdog ends the hold too. */
static bool follows_the_monitors_reset(const struct claim *claim)
{
	struct cna_device device;

	return (cna_get_device(&device) == CNA_OK) &&
	       (device.boot_cause == CNA_CAUSE_MONITOR) &&
	       (claim->stage_boot == (uint16_t)(store_boots() - 1U));
}

/*
 * Throughout a trial, the code of what is tried is that of its installation.
 * The other kind's code may tell of an update long past.
 */
static uint32_t end_of_trial(const struct claim *claim,
			     const struct cna_update_status *update)
{
	const struct cna_firmware_report *firmware = firmware_get();

	if ((claim->stage == CLAIM_STAGE_FIRMWARE_TRIAL) &&
	    (firmware != NULL)) {
		return firmware->code;
	}
	return (claim->stage == CLAIM_STAGE_TRIAL) ? update->report.code
						   : CNA_CODE_NONE;
}

static bool find_order(const struct claim *claim,
		       const struct cna_update_status *update,
		       enum cna_update_request *request)
{
	uint32_t code = end_of_trial(claim, update);

	if (update->hold_reason == CNA_HOLD_REQUESTED) {
		/* A hold also outlasts a reset that nobody has ordered. */
		if ((claim->stage == CLAIM_STAGE_HOLD) &&
		    !follows_the_monitors_reset(claim)) {
			return false;
		}
		*request = CNA_REQUEST_HOLD;
	} else if (code == CNA_CODE_CONFIRMED) {
		*request = CNA_REQUEST_CONFIRM;
	} else if (code == CNA_CODE_REVERTED) {
		*request = CNA_REQUEST_REVERT;
	} else if ((update->hold_reason != CNA_HOLD_LEASE) &&
		   follows_the_monitors_reset(claim)) {
		*request = CNA_REQUEST_NONE;
	} else {
		return false;
	}
	return can_be_told(claim->stage, *request);
}

static void note_for_holder(const struct claim *claim,
			    enum cna_update_request request)
{
	struct caller holder = { .role = claim->role };
	char buffer[NOTE_SIZE];
	struct text what = text_in(buffer, sizeof(buffer));

	(void)memcpy(holder.name, claim->name, sizeof(holder.name));
	(void)memcpy(holder.key, claim->key, sizeof(holder.key));
	text_add(&what, "%s, before this boot", update_deed(request));
	events_note_change(&holder, what.data);
}

void orders_follow(struct claim *claim, const struct cna_update_status *update)
{
	enum cna_update_request request;

	if (is_of_this_boot(claim) || (update->state == CNA_UPDATE_OFF) ||
	    (update->state == CNA_UPDATE_STARTING) ||
	    (update->state == CNA_UPDATE_RESETTING)) {
		return;
	}
	if (find_order(claim, update, &request)) {
		note_for_holder(claim, request);
	}
	claim->stage = (uint8_t)stage_of(update);
	claim->stage_boot = (uint16_t)store_boots();
	claim_put(claim);
}

void orders_note(struct exchange *exchange, enum cna_update_request request)
{
	const struct caller *caller = exchange->caller;
	struct claim claim = claim_get();
	/* The entry will have the claim's key and role. */
	bool is_holder =
		claim_is_of(&claim, caller) && (claim.role == caller->role) &&
		(memcmp(claim.key, caller->key, sizeof(claim.key)) == 0);

	if (!is_holder || !store_is_stored(STORE_UPDATE) ||
	    !is_of_this_boot(&claim) || !can_be_told(claim.stage, request)) {
		exchange_note(exchange, "%s", update_deed(request));
	}
}

/* Anyone's reset in a hold looks like an order, but has an entry of its own. */
void orders_note_reset(void)
{
	struct cna_update_status update;

	if ((cna_update_get_status(&update) == CNA_OK) &&
	    ((update.state == CNA_UPDATE_HOLD) ||
	     (update.state == CNA_UPDATE_INSTALLED))) {
		forget_stage();
	}
}
