/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Text that grows in a buffer of fixed size. Adding to it terminates it. */

#ifndef TEXT_H
#define TEXT_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define US_PER_SECOND	1000000U

/* The format is argument n. Keep to what TF-A's vsnprintf() knows. */
#define LIKE_PRINTF(n) __attribute__((format(printf, n, (n) + 1)))

struct text {
	char *data;
	size_t capacity;
	size_t length;
	bool truncated;
};

struct text text_in(char *buffer, size_t capacity);
void text_add(struct text *text, const char *format, ...) LIKE_PRINTF(2);
void text_add_list(struct text *text, const char *format, va_list arguments);

/* As seconds, with three decimals. */
void text_add_duration(struct text *text, uint64_t us);

/* Makes a foreign array a string of printable ASCII, with '?' for the rest. */
void text_clean(char *array, size_t size);

#endif /* TEXT_H */
