/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#ifndef SANDBOXED_H
#define SANDBOXED_H

#include <stdbool.h>
#include <stdint.h>

/* What became of this entry's turn. */
extern struct turn {
	bool timer_works; /* and its interrupt is the monitor's */
	bool timer_stopped;
	bool frames_waited; /* as the slice began */
	bool allowed;
	bool cut_short;
	bool faulted;
	bool restarted;
	bool recovered;
	bool waived;
	bool held;
	uint32_t dropped;
} turn;

bool turn_was_taken(void);

#endif /* SANDBOXED_H */
