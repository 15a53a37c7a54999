/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <string.h>

#include "store/store.h"
#include "stored_quarantine.h"

#define VERSION 1U

_Static_assert(sizeof(struct stored_quarantine) <= STORE_QUARANTINE_MAX,
	       "the part has room");

struct stored_quarantine stored_quarantine_get(void)
{
	struct store_bytes part = store_get(STORE_QUARANTINE);
	struct stored_quarantine quarantine = { 0 };

	if (part.size == sizeof(quarantine)) {
		(void)memcpy(&quarantine, part.bytes, part.size);
	}
	if ((part.size != 0U) &&
	    ((quarantine.version != VERSION) || (quarantine.cause >= CAUSES))) {
		return (struct stored_quarantine){
			.cause = CAUSE_STORE_DAMAGED
		};
	}
	return quarantine;
}

void stored_quarantine_put(const struct stored_quarantine *quarantine)
{
	store_put(STORE_QUARANTINE, quarantine, sizeof(*quarantine));
}

static struct stored_quarantine from_now(enum cause cause, uint64_t seconds)
{
	return (struct stored_quarantine){
		.version = VERSION,
		.cause = (uint8_t)cause,
		.boot = store_boots(),
		.expiry = countdown_start(seconds),
	};
}

void stored_quarantine_begin(enum cause cause, uint64_t seconds)
{
	struct stored_quarantine quarantine = from_now(cause, seconds);

	stored_quarantine_put(&quarantine);
}

void stored_quarantine_begin_unasked(void)
{
	struct stored_quarantine quarantine = from_now(CAUSE_ORDER, 0U);

	store_put_unasked(STORE_QUARANTINE, &quarantine, sizeof(quarantine));
}

void stored_quarantine_end(void)
{
	store_put(STORE_QUARANTINE, "", 0U);
}
