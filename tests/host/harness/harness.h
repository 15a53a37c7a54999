/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* cmocka, with tests that register themselves. */

#ifndef HARNESS_H
#define HARNESS_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "board.h"
#include "nic.h"
#include "phy.h"
#include "require.h"

#define TEST(name)                                                     \
	static void name(void);                                        \
	__attribute__((constructor)) static void register_##name(void) \
	{                                                              \
		harness_add(#name, name);                              \
	}                                                              \
	static void name(void)

#define SECOND_US 1000000U

void harness_add(const char *name, void (*body)(void));
/* Each test program implements this. */
void before_each_test(void);

#endif /* HARNESS_H */
