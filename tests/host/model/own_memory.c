/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The SDK's view of a service's memory, which here is all but address 0. */

#include "own_memory.h"

bool cna_may_read(const void *memory, size_t size)
{
	return cna_may_write(memory, size);
}

bool cna_may_write(const void *memory, size_t size)
{
	(void)size;
	return memory != NULL;
}
