/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <string.h>

#include "api/digest.h"
#include "record.h"
#include "store/store.h"

#define VERSION 1U

_Static_assert(sizeof(struct claim) <= STORE_UPDATE_MAX, "the part has room");

struct claim claim_get(void)
{
	struct store_bytes part = store_get(STORE_UPDATE);
	struct claim claim = { 0 };

	if ((part.size == sizeof(claim)) && (part.bytes[0] == VERSION)) {
		(void)memcpy(&claim, part.bytes, part.size);
		claim.name[CALLER_NAME_SIZE - 1U] = '\0';
	}
	return claim;
}

void claim_put(const struct claim *claim)
{
	store_put(STORE_UPDATE, claim, sizeof(*claim));
}

void claim_drop(void)
{
	store_put(STORE_UPDATE, "", 0U);
}

void claim_assign(struct claim *claim, const struct caller *caller,
		  uint32_t seconds)
{
	claim->version = VERSION;
	(void)memcpy(claim->name, caller->name, sizeof(claim->name));
	(void)memcpy(claim->key, caller->key, sizeof(claim->key));
	claim->role = (uint8_t)caller->role;
	/* An order in an earlier boot was not this caller's. */
	if (claim->stage_boot != (uint16_t)store_boots()) {
		claim->stage = CLAIM_STAGE_UNKNOWN;
	}
	claim->boot = store_boots();
	claim->expiry = countdown_start(seconds);
}

bool claim_exists(const struct claim *claim)
{
	return claim->version != 0U;
}

/* By name, since an operator may have a key on each of their computers. */
bool claim_is_of(const struct claim *claim, const struct caller *caller)
{
	return claim_exists(claim) &&
	       (strcmp(claim->name, caller->name) == 0) &&
	       ((claim->name[0] != '\0') ||
		(memcmp(claim->key, caller->key, sizeof(claim->key)) == 0));
}

bool claim_names_image(const struct claim *claim)
{
	return digest_is_known(claim->sha256);
}

bool claim_saw_trial(const struct claim *claim)
{
	return (claim->stage == CLAIM_STAGE_TRIAL) ||
	       (claim->stage == CLAIM_STAGE_FIRMWARE_TRIAL);
}
