/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* What the compiler's -fstack-protector needs. */

#include "stack_protector.h"

/* Public, until there is a seed. Its bytes end a string or a line. */
static uint64_t canary = 0xff0d0a00ff0d0a00U;

/* Weak, for a service that brings its own. */
extern uint64_t __stack_chk_guard __attribute__((weak, alias("canary")));

/* A fault, so the monitor restarts the service. */
__attribute__((weak, noreturn)) void __stack_chk_fail(void)
{
	__builtin_trap();
}

__attribute__((no_stack_protector)) void cna_use_canary(int64_t result)
{
	/* guard: canary-in-use */
	if (result >= 0) {
		/* Its first byte is zero, which no string can copy or show. */
		canary = (uint64_t)result << 8;
	}
}
