/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* T-Timer: when the trusted service runs. */

#ifndef T_TIMER_H
#define T_TIMER_H

#include "cna_state.h"

/* G3. */
static inline bool t_timer_linux_may_move(const struct cna *cna)
{
	return cna->timer.linux_frames < CNA_FRAMES_PER_RUN;
}

void t_timer_init(struct cna *cna);
/* Runs the service if it is due. The lock is released meanwhile. */
void t_timer_after_call(struct cna *cna, bool received);

#endif /* T_TIMER_H */
