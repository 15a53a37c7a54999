/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <cna/sandbox_abi.h>
#include <cna/service.h>

#include "own_memory.h"

/* From service.ld.S. */
extern const char cna_read_only_end[];
extern const char cna_ram_end[];

static bool is_within(const void *memory, size_t size, uintptr_t start,
		      const void *end)
{
	uintptr_t address = (uintptr_t)memory;

	return (address >= start) && (address <= (uintptr_t)end) &&
	       (size <= (uintptr_t)end - address);
}

bool cna_may_write(const void *memory, size_t size)
{
	if (is_within(memory, size, CNA_SANDBOX_RAM_BASE, cna_ram_end)) {
		return true;
	}
	/* Only the monitor can count it. */
	(void)cna_send(NULL, 0U);
	return false;
}

bool cna_may_read(const void *memory, size_t size)
{
	return is_within(memory, size, CNA_SANDBOX_IMAGE_BASE,
			 cna_read_only_end) ||
	       cna_may_write(memory, size);
}
