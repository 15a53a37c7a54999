/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* A piece of someone else's text, with no terminator. */

#ifndef SPAN_H
#define SPAN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct span {
	const char *data;
	size_t length;
};

bool span_is(struct span span, const char *word);
bool span_is_any_case(struct span span, const char *lower_case_word);

/* Without the spaces and tabs at both ends. */
struct span span_trim(struct span span);

/* Removes that many bytes from the front, or all there are, and returns them.
 */
struct span span_take(struct span *span, size_t length);

/*
 * Moves what precedes the first separator to the front, and drops the
 * separator. If there is none, it moves everything and returns false.
 */
bool span_cut(struct span *span, char separator, struct span *front);

/* Digits only, in base 10 or 16. What is too large becomes UINT64_MAX. */
bool span_number(struct span span, unsigned int base, uint64_t *number);

#endif /* SPAN_H */
