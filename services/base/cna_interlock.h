/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* G3: Linux moves only so many frames before the service must run again. */

#ifndef CNA_INTERLOCK_H
#define CNA_INTERLOCK_H

#include "cna_limits.h"

/* CNA_FRAMES_PER_RUN as the service gets a run, or 0 to stop Linux. */
void cna_interlock_allow(uint32_t frames);
uint32_t cna_interlock_left(void);
/* One must be left. */
void cna_interlock_spend(void);

#endif /* CNA_INTERLOCK_H */
