/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <inttypes.h>
#include <stdarg.h> /* first, or TF-A does not declare vsnprintf() */
#include <stdio.h>

#include "text.h"

#define US_PER_MS 1000U

struct text text_in(char *buffer, size_t capacity)
{
	return (struct text){ .data = buffer, .capacity = capacity };
}

void text_add_list(struct text *text, const char *format, va_list arguments)
{
	size_t room = text->capacity - text->length;
	size_t length = (size_t)vsnprintf(&text->data[text->length], room,
					  format, arguments);

	if (length >= room) {
		length = room - 1U;
		text->truncated = true;
	}
	text->length += length;
}

void text_add(struct text *text, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	text_add_list(text, format, arguments);
	va_end(arguments);
}

void text_add_duration(struct text *text, uint64_t us)
{
	text_add(text, "%" PRIu64 ".%03u", us / US_PER_SECOND,
		 (unsigned int)(us % US_PER_SECOND) / US_PER_MS);
}

void text_clean(char *array, size_t size)
{
	array[size - 1U] = '\0';
	for (size_t i = 0U; array[i] != '\0'; i++) {
		array[i] = ((array[i] >= ' ') && (array[i] <= '~')) ? array[i]
								    : '?';
	}
}
