/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The fuzzer's input, as a stream of choices. */

#ifndef INPUT_H
#define INPUT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

void input_open(const uint8_t *data, size_t size);
bool input_is_left(void);
/* Up to four bytes, as a number. Past the end they are zeros. */
uint32_t take(size_t bytes);

#endif /* INPUT_H */
