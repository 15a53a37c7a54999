/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* G5: every checked pointer lies inside Linux's RAM. */

#include "cna_linux.h"
#include "proof.h"

static struct cna cna;

static bool is_inside_ram(struct cna_linux_ptr at, uint64_t size)
{
	uint64_t first = cna.setup.linux_ram_base;
	uint64_t end = first + cna.setup.linux_ram_size;

	return (at.address >= first) && (at.address <= end) &&
	       (size <= end - at.address);
}

static void check_any_range(void)
{
	struct cna_linux_ptr wanted = { nondet_u64() };
	struct cna_linux_ptr checked = { 0U };
	uint64_t size = nondet_u64();
	bool allowed = cna_linux_check(&cna, wanted.address, size, &checked);

	CHECK(allowed == is_inside_ram(wanted, size),
	      "G5: a range is allowed if and only if it is inside Linux's RAM");
	CHECK(IMPLIES(allowed, checked.address == wanted.address),
	      "the checked pointer is the one asked for");

	COVER(allowed && (size != 0U), "a range is allowed");
	COVER(wanted.address + size < wanted.address, "a range that wraps");
}

static void check_any_ring(void)
{
	struct cna_linux_ring ring = { 0 };
	struct cna_linux_ptr checked = { 0U };
	struct cna_smc_args args;
	uint32_t nth = nondet_u32();
	uint64_t offset;

	HAVOC(args);
	if (cna_linux_open_ring(&cna, &args, &ring) != CNA_OK) {
		return;
	}
	CHECK((ring.count == args.x4) && (ring.count != 0U) &&
		      (ring.count <= ring.size) && (ring.size == args.x2) &&
		      (ring.size <= CNA_RING_SIZE_MAX) && (ring.used == 0U),
	      "an open ring is the one offered, and within its limits");
	CHECK(cna_linux_check(&cna, args.x1, args.x2 << 5, &checked) &&
		      (ring.base.address == checked.address),
	      "G5: an open ring is an allowed range");

	offset = cna_linux_desc_at(&ring, nth).address - ring.base.address;
	CHECK(((offset & 31U) == 0U) && ((offset >> 5) < ring.size),
	      "G5: every descriptor lies inside its ring");

	COVER((ring.size == CNA_RING_SIZE_MAX) && (offset == 0U) && (nth == 1U),
	      "the largest ring wraps");
}

void prove_linux_ranges(void)
{
	/* Whole MiB, up to 4 GiB each. */
	cna.setup.linux_ram_base = (uint64_t)(nondet_u16() & 0xfffU) << 20;
	cna.setup.linux_ram_size = (uint64_t)(nondet_u16() & 0xfffU) << 20;
	cna.mmio.linux_started = nondet_flag();
	check_any_range();
	check_any_ring();
}
