/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The calls from a sandboxed service, which is stopped while they run. */

#ifndef SANDBOX_CALLS_H
#define SANDBOX_CALLS_H

#include <cna/sandbox_port.h>

/* Returns the service's x0. Call it without the lock. */
int64_t sandbox_call(const struct cna_sandbox_memory *memory, uint64_t number,
		     uint64_t x0, uint64_t x1, uint64_t x2);

#endif /* SANDBOX_CALLS_H */
