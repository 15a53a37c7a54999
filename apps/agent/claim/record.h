/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The claim in the store. */

#ifndef CLAIM_RECORD_H
#define CLAIM_RECORD_H

#include <cna/update.h>

#include "api/caller.h"
#include "policy/countdown.h"

/* What a boot was for. These numbers are stored: add at the end only. */
enum claim_stage {
	CLAIM_STAGE_UNKNOWN, /* or one whose orders the next boot cannot tell */
	CLAIM_STAGE_RUNNING,
	CLAIM_STAGE_TRIAL,
	CLAIM_STAGE_HOLD,
	CLAIM_STAGE_FIRMWARE_TRIAL, /* with or without a new Linux */
};

struct claim {
	uint8_t version; /* 0: there is no claim */
	/* Linux was on the network before, and nobody has said otherwise. */
	uint8_t release;
	char name[CALLER_NAME_SIZE];
	uint8_t key[CALLER_KEY_SIZE];
	uint8_t sha256[CNA_DIGEST_SIZE]; /* or zeros */
	uint8_t role;
	uint8_t reserved;
	uint8_t stage;	     /* enum claim_stage */
	uint16_t stage_boot; /* the low bits of that boot's number */
	uint64_t boot;	     /* in which it was last taken */
	/* After this it stops nobody, but `release` passes to the next. */
	struct countdown expiry;
};

struct claim claim_get(void);
void claim_put(const struct claim *claim);
void claim_drop(void);

/* Makes it the caller's, from now on. */
void claim_assign(struct claim *claim, const struct caller *caller,
		  uint32_t seconds);

bool claim_exists(const struct claim *claim);
bool claim_is_of(const struct claim *claim, const struct caller *caller);
bool claim_names_image(const struct claim *claim);
bool claim_saw_trial(const struct claim *claim);

#endif /* CLAIM_RECORD_H */
