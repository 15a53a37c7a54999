/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <string.h>

#include "span.h"

static int lower_case(char c)
{
	return ((c >= 'A') && (c <= 'Z')) ? (c - 'A' + 'a') : c;
}

bool span_is(struct span span, const char *word)
{
	return (strlen(word) == span.length) &&
	       (memcmp(span.data, word, span.length) == 0);
}

bool span_is_any_case(struct span span, const char *lower_case_word)
{
	if (strlen(lower_case_word) != span.length) {
		return false;
	}
	for (size_t i = 0U; i < span.length; i++) {
		if (lower_case(span.data[i]) != lower_case_word[i]) {
			return false;
		}
	}
	return true;
}

static bool is_blank(char c)
{
	return (c == ' ') || (c == '\t');
}

struct span span_trim(struct span span)
{
	while ((span.length > 0U) && is_blank(span.data[0])) {
		(void)span_take(&span, 1U);
	}
	while ((span.length > 0U) && is_blank(span.data[span.length - 1U])) {
		span.length--;
	}
	return span;
}

struct span span_take(struct span *span, size_t length)
{
	struct span front = *span;

	if (length < front.length) {
		front.length = length;
	}
	span->data += front.length;
	span->length -= front.length;
	return front;
}

bool span_cut(struct span *span, char separator, struct span *front)
{
	size_t length = 0U;

	while ((length < span->length) && (span->data[length] != separator)) {
		length++;
	}
	*front = span_take(span, length);
	return span_take(span, 1U).length == 1U;
}

bool span_number(struct span span, unsigned int base, uint64_t *number)
{
	static const char digits[] = "0123456789abcdef";

	*number = 0U;
	for (size_t i = 0U; i < span.length; i++) {
		const char *at = memchr(digits, lower_case(span.data[i]), base);

		if (at == NULL) {
			return false;
		}
		if (__builtin_mul_overflow(*number, base, number) ||
		    __builtin_add_overflow(*number, at - digits, number)) {
			*number = UINT64_MAX;
		}
	}
	return span.length > 0U;
}
