/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * A time that runs on through resets, and never ends early. It goes by the RTC,
 * which nobody can set, and not by the time of day, which an admin can.
 */

#ifndef COUNTDOWN_H
#define COUNTDOWN_H

#include <stdbool.h>
#include <stdint.h>

/* This is stored. */
struct countdown {
	uint64_t since;
	uint64_t seconds;
};

struct countdown countdown_start(uint64_t seconds);

/* The RTC restarts after a power cut, so this may be too little. */
uint64_t countdown_elapsed(const struct countdown *countdown);
uint64_t countdown_left(const struct countdown *countdown);

/* True if it stood still for a power cut, and has now started again in full. */
bool countdown_revive(struct countdown *countdown);

#endif /* COUNTDOWN_H */
