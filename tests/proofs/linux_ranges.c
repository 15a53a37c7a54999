/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* G5: every checked pointer lies inside Linux's RAM. */

#include <cna/smc.h>

#include "cna_linux.h"
#include "cna_settings.h"
#include "proof.h"

static struct cna_setup setup;

/* The last copy that the port was asked for. */
static struct {
	const void *to;
	uint64_t from;
	size_t size;
	bool worked;
} copy;

const struct cna_setup *cna_settings(void)
{
	return &setup;
}

bool cna_port_linux_read(void *to, struct cna_linux_ptr from, size_t size)
{
	CHECK(copy.to == NULL, "Linux's memory is read once");
	copy.to = to;
	copy.from = from.address;
	copy.size = size;
	copy.worked = nondet_flag();
	return copy.worked;
}

static bool is_inside_ram(struct cna_linux_ptr at, uint64_t size)
{
	uint64_t first = setup.linux_ram_base;
	uint64_t end = first + setup.linux_ram_size;

	return (at.address >= first) && (at.address <= end) &&
	       (size <= end - at.address);
}

static void check_any_range(void)
{
	struct cna_linux_ptr wanted = { nondet_u64() };
	struct cna_linux_ptr checked = { 0U };
	uint64_t size = nondet_u64();
	bool allowed = cna_linux_check(wanted.address, size, &checked);

	CHECK(allowed == is_inside_ram(wanted, size),
	      "G5: a range is allowed if and only if it is inside Linux's RAM");
	CHECK(IMPLIES(allowed, checked.address == wanted.address),
	      "the checked pointer is the one asked for");

	COVER(allowed && (size != 0U), "a range is allowed");
	COVER(wanted.address + size < wanted.address, "a range that wraps");
}

static void check_any_read(void)
{
	struct cna_linux_ptr wanted = { nondet_u64() };
	uint64_t size = nondet_u64();
	uint8_t buffer;
	bool was_read = cna_linux_read(&buffer, wanted.address, size);

	CHECK(IMPLIES(copy.to != NULL, (copy.to == &buffer) &&
					       (copy.from == wanted.address) &&
					       (copy.size == size) &&
					       is_inside_ram(wanted, size)),
	      "G5: a read is the one asked for, and inside Linux's RAM");
	CHECK(was_read == copy.worked, "a read that fails is reported");

	COVER(was_read, "a read");
	COVER(!was_read && (copy.to != NULL), "a bus error");
}

/* In any ring that check_any_ring() allows to be open. */
static void check_any_descriptor(void)
{
	struct cna_linux_ring ring = { .base = { nondet_u64() >> 31 },
				       .size = nondet_u16(),
				       .first = nondet_u32() };
	struct cna_linux_desc desc = { .status = nondet_u16() };
	int if_read = ((desc.status & 0x8000U) != 0U) ? CNA_OK : CNA_E_CHAIN;
	uint64_t offset;
	int result;

	ASSUME((ring.size != 0U) && (ring.size <= CNA_RING_SIZE_MAX));
	result = cna_linux_read_desc(&ring, nondet_u32(), &desc);
	offset = copy.from - ring.base.address;

	CHECK((copy.to == &desc) && (copy.size == sizeof(desc)) &&
		      (copy.size <= CNA_DESCRIPTOR_SIZE),
	      "a descriptor is read whole, and no further");
	CHECK(((offset & 31U) == 0U) && ((offset >> 5) < ring.size),
	      "G5: a descriptor is read from inside its ring");
	CHECK(result == (copy.worked ? if_read : CNA_E_RANGE),
	      "only a descriptor that was read, and is handed over, is used");
}

static void check_any_ring(void)
{
	struct cna_linux_ring ring = { 0 };
	struct cna_linux_ptr checked = { 0U };
	struct cna_smc_args args;
	uint32_t nth = nondet_u32();
	uint64_t offset;

	HAVOC(args);
	if (cna_linux_open_ring(&args, &ring) != CNA_OK) {
		return;
	}
	CHECK((ring.count == args.x4) && (ring.count != 0U) &&
		      (ring.count <= ring.size) && (ring.size == args.x2) &&
		      (ring.size <= CNA_RING_SIZE_MAX) && (ring.used == 0U),
	      "an open ring is the one offered, and within its limits");
	CHECK(cna_linux_check(args.x1, args.x2 << 5, &checked) &&
		      (ring.base.address == checked.address),
	      "G5: an open ring is an allowed range");

	offset = cna_linux_desc_at(&ring, nth).address - ring.base.address;
	CHECK(((offset & 31U) == 0U) && ((offset >> 5) < ring.size),
	      "G5: every descriptor lies inside its ring");

	COVER((ring.size == CNA_RING_SIZE_MAX) && (offset == 0U) && (nth == 1U),
	      "the largest ring wraps");
}

static void choose_ram(void)
{
	/* Whole MiB, up to 4 GiB each. */
	setup.linux_ram_base = (uint64_t)(nondet_u16() & 0xfffU) << 20;
	setup.linux_ram_size = (uint64_t)(nondet_u16() & 0xfffU) << 20;
}

void prove_linux_ranges(void)
{
	choose_ram();
	check_any_range();
	check_any_ring();
}

void prove_linux_reads(void)
{
	choose_ram();
	if (nondet_flag()) {
		check_any_read();
	} else {
		check_any_descriptor();
	}
}
