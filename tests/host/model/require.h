/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#ifndef REQUIRE_H
#define REQUIRE_H

/* Fails the test, or stops the fuzzer. Each of them implements it. */
_Noreturn void violation(const char *format, ...)
	__attribute__((format(printf, 1, 2)));

#define REQUIRE(condition, ...) ((condition) ? (void)0 : violation(__VA_ARGS__))

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

#endif /* REQUIRE_H */
