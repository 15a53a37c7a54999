/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "input.h"

static const uint8_t *input;
static size_t input_left;

void input_open(const uint8_t *data, size_t size)
{
	input = data;
	input_left = size;
}

bool input_is_left(void)
{
	return input_left > 0;
}

uint32_t take(size_t bytes)
{
	uint32_t value = 0;

	for (size_t i = 0; i < bytes && input_left > 0; i++, input_left--) {
		value |= (uint32_t)*input++ << (8 * i);
	}
	return value;
}
