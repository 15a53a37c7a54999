/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* A trusted service that does what a test tells it to. */

#ifndef SERVICE_H
#define SERVICE_H

#include <stdbool.h>

#include "frame.h"

extern struct service {
	bool stalled; /* it runs, but reads nothing */
	bool answers; /* one frame out for each frame in */
	unsigned int to_send;
	size_t send_length;
	uint64_t next_run_in_us; /* NEVER: only when needed */
	/* Called in mid-run, without the lock, as another core could be. */
	void (*meanwhile)(void);

	bool running;
	unsigned int runs;
	unsigned int received;
	unsigned int sent;
	uint64_t last_run_us;
	uint64_t longest_gap_us;
} service;

void service_reset(void);

#endif /* SERVICE_H */
