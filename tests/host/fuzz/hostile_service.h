/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * The sandbox's port, with a service that does as the input says. It holds the
 * monitor to the rules for registers, slices and failures.
 */

#ifndef HOSTILE_SERVICE_H
#define HOSTILE_SERVICE_H

#include <stdbool.h>

/* As docs/internals/sandbox.md has it. */
#define SLICE_US 500U

enum habit {
	FOLLOWS_INPUT, /* and when that ends, BEHAVES */
	BEHAVES,       /* takes its frames, and finishes */
	IGNORES_FRAMES,
	SPINS,
	FAULTS,
	HABITS
};

extern struct hostile {
	enum habit habit;
	bool timer_stopped;
	/* Called within a slice, as another core could be. */
	void (*meanwhile)(void);
} hostile;

void hostile_reset(void);
/* At any time when the lock is free. */
void hostile_check_failure_policy(void);

#endif /* HOSTILE_SERVICE_H */
