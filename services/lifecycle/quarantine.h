/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Why and until when Linux is cut off, and what of that outlasts a reset. */

#ifndef QUARANTINE_H
#define QUARANTINE_H

#include <cna/manage_calls.h>

void quarantine_init(void);
/* Ends a quarantine whose time is up. */
void quarantine_tick(uint64_t now_us);
void quarantine_describe(struct cna_status *status);

/* Both return what cna_set_quarantine() does. */
int quarantine_set(uint64_t ends_us);
/* After rules were loaded. */
int quarantine_note_rules(void);

#endif /* QUARANTINE_H */
