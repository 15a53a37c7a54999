/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "text.h"
#include "update_names.h"

static const char *name_of(const char *const *names, size_t count,
			   uint32_t value)
{
	return ((value < count) && (names[value] != NULL)) ? names[value]
							   : "unknown";
}

const char *update_state_name(uint32_t state)
{
	static const char *const names[UPDATE_STATES] = {
		[CNA_UPDATE_STARTING] = "starting",
		[CNA_UPDATE_RUNNING] = "running",
		[CNA_UPDATE_TRIAL] = "trial",
		[CNA_UPDATE_HOLD] = "hold",
		[CNA_UPDATE_INSTALLING] = "installing",
		[CNA_UPDATE_INSTALLED] = "installed",
		[CNA_UPDATE_RESETTING] = "resetting",
	};

	return name_of(names, COUNT_OF(names), state);
}

const char *update_hold_reason_name(uint32_t reason)
{
	static const char *const names[HOLD_REASONS] = {
		[CNA_HOLD_REQUESTED] = "requested",
		[CNA_HOLD_NO_VALID_SLOT] = "no_valid_slot",
		[CNA_HOLD_LEASE] = "lease",
	};

	return name_of(names, COUNT_OF(names), reason);
}

const char *update_slot_name(uint32_t slot)
{
	static const char *const names[CNA_SLOTS] = { "a", "b" };

	return name_of(names, COUNT_OF(names), slot);
}

const char *update_slot_state_name(uint32_t state)
{
	static const char *const names[SLOT_STATES] = {
		[CNA_SLOT_EMPTY] = "empty", [CNA_SLOT_CONFIRMED] = "confirmed",
		[CNA_SLOT_TRIAL] = "trial", [CNA_SLOT_FAILED] = "failed",
		[CNA_SLOT_SPARE] = "spare",
	};

	return name_of(names, COUNT_OF(names), state);
}

const char *update_code_name(uint32_t code)
{
	static const char *const names[CNA_CODES] = {
		[CNA_CODE_INSTALLED] = "installed",
		[CNA_CODE_CONFIRMED] = "confirmed",
		[CNA_CODE_REVERTED] = "reverted",
		[CNA_CODE_UNSIGNED] = "unsigned",
		[CNA_CODE_ALTERED] = "altered",
		[CNA_CODE_WRONG_KEY] = "wrong_key",
		[CNA_CODE_TRUNCATED] = "truncated",
		[CNA_CODE_OVERSIZED] = "oversized",
		[CNA_CODE_OLDER] = "older",
		[CNA_CODE_OTHER_BOARD] = "other_board",
		[CNA_CODE_MALFORMED] = "malformed",
		[CNA_CODE_STORAGE_FAILED] = "storage_failed",
		[CNA_CODE_RECORD_FAILED] = "record_failed",
		[CNA_CODE_NO_KEY] = "no_key",
		[CNA_CODE_NOT_CONFIRMED] = "not_confirmed",
		[CNA_CODE_SLOT_DAMAGED] = "slot_damaged",
	};

	return name_of(names, COUNT_OF(names), code);
}

bool update_code_is_ok(uint32_t code)
{
	return (code == CNA_CODE_INSTALLED) || (code == CNA_CODE_CONFIRMED) ||
	       (code == CNA_CODE_REVERTED);
}

const char *update_deed(enum cna_update_request request)
{
	static const char *const deeds[] = {
		[CNA_REQUEST_NONE] = "ended the hold",
		[CNA_REQUEST_HOLD] = "ordered a hold",
		[CNA_REQUEST_CONFIRM] = "confirmed the trial",
		[CNA_REQUEST_REVERT] = "reverted the trial",
	};

	return deeds[request];
}
