/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The quarantine in the store. */

#ifndef STORED_QUARANTINE_H
#define STORED_QUARANTINE_H

#include "countdown.h"

/* These numbers are stored: add at the end only. */
enum cause {
	CAUSE_NONE,
	CAUSE_ORDER, /* an operator's, or the monitor's */
	CAUSE_CHANGE_LOST,
	CAUSE_STORE_DAMAGED,
	CAUSES
};

struct stored_quarantine {
	uint8_t version;
	uint8_t cause;
	uint8_t reserved[6];
	uint64_t boot;		 /* in which it began */
	struct countdown expiry; /* of 0 seconds: it has none */
};

/* A part that this firmware cannot read gives CAUSE_STORE_DAMAGED. */
struct stored_quarantine stored_quarantine_get(void);
void stored_quarantine_put(const struct stored_quarantine *quarantine);

/* Puts one that begins now. */
void stored_quarantine_begin(enum cause cause, uint64_t seconds);
/* Likewise for one with no end that only the monitor or SNVS tells of. */
void stored_quarantine_begin_unasked(void);
void stored_quarantine_end(void);

#endif /* STORED_QUARANTINE_H */
