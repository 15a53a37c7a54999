/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Who ordered a hold, a boot, a confirmation or a revert. No courier runs after
 * such an order, so the next boot logs it, from the claim.
 */

#ifndef CLAIM_ORDERS_H
#define CLAIM_ORDERS_H

#include "api/exchange.h"
#include "record.h"

/* At a fresh boot. */
void orders_start(void);

/* Once in a boot, logs the order that led to it, and puts the claim anew. */
void orders_follow(struct claim *claim, const struct cna_update_status *update);

/* For struct update_custody. */
void orders_note(struct exchange *exchange, enum cna_update_request request);
void orders_note_reset(void);

#endif /* CLAIM_ORDERS_H */
