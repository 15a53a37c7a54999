/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "events.h"

const struct duty events_duty;

void events_note_change(const struct caller *caller, const char *what)
{
	(void)caller;
	(void)what;
}

void events_note(const char *what)
{
	(void)what;
}
