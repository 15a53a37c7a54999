/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#ifndef CNA_COUNTERS_H
#define CNA_COUNTERS_H

#include <cna/manage_calls.h>

void cna_count(enum cna_counter counter, uint64_t amount);
/* All CNA_COUNTERS_NOW of them. */
const uint64_t *cna_counters(void);

/*
 * The first time given here since Linux's last frame, or CNA_NEVER. Asking at
 * each tick spares the frames' path a look at the clock.
 */
uint64_t cna_counters_linux_moved_us(uint64_t now_us);

#endif /* CNA_COUNTERS_H */
