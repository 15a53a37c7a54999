/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* What the store has room for. */

#ifndef PART_H
#define PART_H

#include <cna/policy.h>

/* These numbers are stored: add at the end only. */
enum store_part {
	STORE_QUARANTINE,
	STORE_RULES,
	STORE_SETTINGS,
	STORE_IDENTITY,
	STORE_TRUST,
	STORE_IMAGE_KEYS,
	STORE_CLOCK,
	STORE_UPDATE,
	STORE_EVENTS,
	STORE_PARTS
};

#define STORE_QUARANTINE_MAX 64U
#define STORE_RULES_MAX	     sizeof(struct cna_policy)
#define STORE_SETTINGS_MAX   192U
#define STORE_IDENTITY_MAX   3072U
#define STORE_TRUST_MAX	     10240U
#define STORE_IMAGE_KEYS_MAX 4480U
#define STORE_CLOCK_MAX	     64U
#define STORE_UPDATE_MAX     224U
#define STORE_EVENTS_MAX     8192U

#endif /* PART_H */
