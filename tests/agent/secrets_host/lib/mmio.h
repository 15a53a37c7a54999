/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#ifndef MMIO_H
#define MMIO_H

#include <stdint.h>

static inline uint32_t mmio_read_32(uintptr_t address)
{
	return *(const uint32_t *)address;
}

#endif /* MMIO_H */
