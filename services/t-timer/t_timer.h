/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* T-Timer: when the trusted service runs. */

#ifndef T_TIMER_H
#define T_TIMER_H

#include <cna/port.h>

void t_timer_init(void);
/* If not, another core owns the deadline, and this one now stands by. */
bool t_timer_is_due(uint64_t now_us);

/* These run the service if it is due. The lock is released meanwhile. */
void t_timer_tick(uint64_t now_us);
void t_timer_after_call(bool received);

#endif /* T_TIMER_H */
