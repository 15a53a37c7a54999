/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "cna_linux.h"

bool cna_linux_check(const struct cna *cna, uint64_t address, uint64_t size,
		     struct cna_linux_ptr *checked)
{
	uint64_t base = cna->setup.linux_ram_base;
	uint64_t ram = cna->setup.linux_ram_size;

	if ((address < base) || (size > ram) || (address - base > ram - size)) {
		return false;
	}
	checked->address = address;
	return true;
}

int cna_linux_open_ring(const struct cna *cna, const struct cna_smc_args *args,
			struct cna_linux_ring *ring)
{
	uint64_t size = args->x2;

	if ((size > CNA_RING_SIZE_MAX) || (args->x3 >= size) ||
	    (args->x4 == 0U) || (args->x4 > size) ||
	    (args->x1 % CNA_DESCRIPTOR_SIZE != 0U)) {
		return CNA_E_INVALID;
	}
	if (!cna_linux_check(cna, args->x1, size * CNA_DESCRIPTOR_SIZE,
			     &ring->base)) {
		return CNA_E_RANGE;
	}
	if (!cna->mmio.linux_started) {
		return CNA_E_STOPPED;
	}
	ring->size = (uint32_t)size;
	ring->first = (uint32_t)args->x3;
	ring->count = (uint32_t)args->x4;
	return CNA_OK;
}

struct cna_linux_ptr cna_linux_desc_at(const struct cna_linux_ring *ring,
				       uint32_t nth)
{
	uint64_t index = (ring->first + nth) % ring->size;
	struct cna_linux_ptr desc = ring->base;

	desc.address += index * CNA_DESCRIPTOR_SIZE;
	return desc;
}
