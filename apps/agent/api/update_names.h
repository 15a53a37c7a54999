/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* What the update object and the metrics call the values of cna/update.h. */

#ifndef UPDATE_NAMES_H
#define UPDATE_NAMES_H

#include <stdbool.h>

#include <cna/update.h>

#define UPDATE_STATES (CNA_UPDATE_RESETTING + 1U)
#define HOLD_REASONS  (CNA_HOLD_LEASE + 1U)
#define SLOT_STATES   (CNA_SLOT_SPARE + 1U)

/* Each gives "unknown" for a value that it has no name for. */
const char *update_state_name(uint32_t state);
const char *update_hold_reason_name(uint32_t reason);
const char *update_slot_name(uint32_t slot);
const char *update_slot_state_name(uint32_t state);
const char *update_code_name(uint32_t code);

bool update_code_is_ok(uint32_t code);

/* For the event log: "ordered a hold". */
const char *update_deed(enum cna_update_request request);

#endif /* UPDATE_NAMES_H */
