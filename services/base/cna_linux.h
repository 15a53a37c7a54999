/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The only way from a number that Linux gave to its memory (G5). */

#ifndef CNA_LINUX_H
#define CNA_LINUX_H

#include <cna/monitor.h>
#include <cna/port.h>

/* The part of a ring that one call offers. The monitor does not keep it. */
struct cna_linux_ring {
	struct cna_linux_ptr base;
	uint32_t size;
	uint32_t first;
	uint32_t count;
	uint32_t used;
	bool dropped; /* a frame that the call took will not reach the NIC */
};

/* The fields of a descriptor that cross between the worlds. */
struct cna_linux_desc {
	uint16_t length;
	uint16_t status;
	uint32_t buffer;
	uint32_t flags;
};

bool cna_linux_check(uint64_t address, uint64_t size,
		     struct cna_linux_ptr *checked);
/* Checks, then copies. False if either fails. */
bool cna_linux_read(void *to, uint64_t address, uint64_t size);

int cna_linux_open_ring(const struct cna_smc_args *args,
			struct cna_linux_ring *ring);
/* The address of the nth descriptor on offer. */
struct cna_linux_ptr cna_linux_desc_at(const struct cna_linux_ring *ring,
				       uint32_t nth);
/* Copies it. CNA_E_CHAIN if Linux has not handed it over. */
int cna_linux_read_desc(const struct cna_linux_ring *ring, uint32_t nth,
			struct cna_linux_desc *desc);

#endif /* CNA_LINUX_H */
