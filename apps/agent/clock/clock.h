/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The time of day, which Linux can neither set nor stop. */

#ifndef CLOCK_H
#define CLOCK_H

#include "duty.h"

/* It can be set from 2020 to 2199, so a date in 9999 never comes. */
#define CLOCK_EARLIEST 1577836800ULL
#define CLOCK_LATEST   7258118399ULL

extern const struct duty clock_duty;

/* In seconds since 1970. False, and 0, if nobody has set it. */
bool clock_now(uint64_t *seconds);

/* Puts the time in the store, if it is set: no power cut then goes behind it.
 */
void clock_mark(void);

/* A sentence for the event log, once. Usually NULL. */
const char *clock_take_news(void);

#endif /* CLOCK_H */
