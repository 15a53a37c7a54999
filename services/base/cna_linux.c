/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <cna/enet.h>
#include <cna/smc.h>

#include "cna_linux.h"
#include "cna_settings.h"

bool cna_linux_check(uint64_t address, uint64_t size,
		     struct cna_linux_ptr *checked)
{
	uint64_t base = cna_settings()->linux_ram_base;
	uint64_t ram = cna_settings()->linux_ram_size;

	/* guard: linux-range */
	if ((address < base) || (size > ram) || (address - base > ram - size)) {
		return false;
	}
	checked->address = address;
	return true;
}

bool cna_linux_read(void *to, uint64_t address, uint64_t size)
{
	struct cna_linux_ptr from;

	return cna_linux_check(address, size, &from) &&
	       /* guard: failed-read-reported */
	       cna_port_linux_read(to, from, size);
}

int cna_linux_open_ring(const struct cna_smc_args *args,
			struct cna_linux_ring *ring)
{
	uint64_t size = args->x2;

	if ((size > CNA_RING_SIZE_MAX) || (args->x3 >= size) ||
	    (args->x4 == 0U) || (args->x4 > size) ||
	    (args->x1 % CNA_DESCRIPTOR_SIZE != 0U)) {
		return CNA_E_INVALID;
	}
	*ring = (struct cna_linux_ring){ .size = (uint32_t)size,
					 .first = (uint32_t)args->x3,
					 .count = (uint32_t)args->x4 };
	/* guard: ring-range */
	if (!cna_linux_check(args->x1, size * CNA_DESCRIPTOR_SIZE,
			     &ring->base)) {
		return CNA_E_RANGE;
	}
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

int cna_linux_read_desc(const struct cna_linux_ring *ring, uint32_t nth,
			struct cna_linux_desc *desc)
{
	if (!cna_port_linux_read(desc, cna_linux_desc_at(ring, nth),
				 sizeof(*desc))) {
		return CNA_E_RANGE;
	}
	return ((desc->status & ENET_DESC_OWNED) != 0U) ? CNA_OK : CNA_E_CHAIN;
}
