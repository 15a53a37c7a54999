/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* A service's calls, with any number and arguments, and what each must do. */

#ifndef HOSTILE_CALLS_H
#define HOSTILE_CALLS_H

#include <stdint.h>

struct call {
	uint64_t number;
	uint64_t x0;
	uint64_t x1;
};

void calls_reset(void);
/* From the input. */
struct call calls_choose(void);
/* Puts into the service's memory what the call would read. */
void calls_prepare(const struct call *call);
/* For a call that the monitor answers itself. */
void calls_judge(const struct call *call, int64_t result);
/* Between slices, when the monitor has counted them. */
void calls_check_count(void);

#endif /* HOSTILE_CALLS_H */
