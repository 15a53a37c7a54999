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

static inline void mmio_write_32(uintptr_t address, uint32_t value)
{
	*(uint32_t *)address = value;
}

static inline void mmio_setbits_32(uintptr_t address, uint32_t bits)
{
	*(uint32_t *)address |= bits;
}

static inline uint16_t mmio_read_16(uintptr_t address)
{
	return *(const uint16_t *)address;
}

static inline void mmio_write_16(uintptr_t address, uint16_t value)
{
	*(uint16_t *)address = value;
}

#endif /* MMIO_H */
