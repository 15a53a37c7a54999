/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * What the routes for the policy and for updates need of a device that has a
 * store. Without one, nothing is set, and the monitor alone has the say.
 */

#ifndef CUSTODY_H
#define CUSTODY_H

#include <cna/update.h>

#include "exchange.h"

struct report;

struct policy_custody {
	/* Each follows an operator's change, which is in force by then. */
	void (*keep_quarantine)(void);
	void (*keep_rules)(void);
	/* True if rules are lost, and only the store still knows. */
	bool (*recalls_lost_rules)(void);
	/* True if a power cut now would bring a quarantine. */
	bool (*has_stored_quarantine)(void);
	/* Brings the status up to date, and adds what only the store knows. */
	void (*amend)(struct report *report);
};

struct update_custody {
	/* A 409 if the update is another operator's. */
	enum http_status (*admit)(struct exchange *exchange);
	/* The caller has begun a part of an image. Zeros: it has no name. */
	void (*note_upload)(struct exchange *exchange,
			    const uint8_t sha256[CNA_DIGEST_SIZE]);
	/* The monitor has taken the caller's order. */
	void (*note_order)(struct exchange *exchange,
			   enum cna_update_request request);
	/* A plain reset is about to come. */
	void (*note_reset)(void);
};

/* Each must last. */
void custody_set_policy(const struct policy_custody *custody);
void custody_set_update(const struct update_custody *custody);

/* NULL without a store. */
const struct policy_custody *custody_of_policy(void);
const struct update_custody *custody_of_update(void);

#endif /* CUSTODY_H */
