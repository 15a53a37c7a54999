/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The time of day, which Linux can neither set nor stop. */

#ifndef CLOCK_H
#define CLOCK_H

#include "duty.h"

extern const struct duty clock_duty;

/* In seconds since 1970. False, and 0, if nobody has set it. */
bool clock_now(uint64_t *seconds);

#endif /* CLOCK_H */
