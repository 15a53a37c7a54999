/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The device's log: docs/reference/events.md. */

#ifndef EVENTS_H
#define EVENTS_H

#include "duty.h"

extern const struct duty events_duty;

/* What an operator changed. */
void events_note_change(const struct caller *caller, const char *what);

/* What the device did by itself: "quarantined Linux: ...". */
void events_note(const char *what);

/* Whether the reset lost entries. Known in a boot's first life. */
bool events_were_lost(void);

#endif /* EVENTS_H */
