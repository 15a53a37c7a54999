/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#ifndef TRIAL_H
#define TRIAL_H

#include <stddef.h>
#include <stdint.h>

/* How often each thing has happened, so that a test can demand variety. */
extern struct trial_tally {
	unsigned int refused;
	unsigned int passed;
	unsigned int dropped;
	unsigned int by_a_rule;
	unsigned int
		followed; /* later fragments that took a first one's ports */
} trial_tally;

/*
 * The input chooses rules and two frames. The core and the reference must agree
 * on both verdicts and on every counter. The clock must stand still.
 */
void trial_run(const uint8_t *data, size_t size);

#endif /* TRIAL_H */
