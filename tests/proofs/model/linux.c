/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Linux's memory, behind the checks that linux_ranges.c proves. A checked
 * pointer is a token that holds the size that was checked. No number from
 * Linux, and no arithmetic on a token, can be relied on to make another.
 * Any copy may fail.
 */

#include "model.h"
#include "unchecked.h"

#include "cna_linux.h"

#define TOKEN_SIZE_SHIFT 48U
#define TOKEN_MARK	 0x0000c4ec00000000U

struct cna_linux_desc nondet_desc(void);

static struct cna_linux_ptr token(uint16_t size)
{
	return (struct cna_linux_ptr){ ((uint64_t)size << TOKEN_SIZE_SHIFT) |
				       TOKEN_MARK };
}

bool cna_linux_check(uint64_t address, uint64_t size,
		     struct cna_linux_ptr *checked)
{
	CHECK(size <= UINT16_MAX, "a checked size fits a token");
	if (nondet_flag()) {
		return false;
	}
	*checked = token((uint16_t)size);
	return true;
}

struct cna_linux_ptr cna_linux_desc_at(const struct cna_linux_ring *ring,
				       uint32_t nth)
{
	CHECK((ring->base.address == token(0U).address) && (nth < ring->count),
	      "G5: only descriptors on offer in an open ring are used");
	return token(CNA_DESCRIPTOR_SIZE);
}

int linux_open_ring(const struct cna_smc_args *args,
		    struct cna_linux_ring *ring)
{
	static const int errors[] = { CNA_E_INVALID, CNA_E_RANGE };
	uint8_t error = nondet_u8();

	if (error < sizeof(errors) / sizeof(errors[0])) {
		return errors[error];
	}
	ASSUME((args->x4 != 0U) && (args->x4 <= CNA_RING_SIZE_MAX));
	*ring = (struct cna_linux_ring){ .base = token(0U),
					 .size = nondet_u32(),
					 .first = nondet_u32(),
					 .count = (uint32_t)args->x4 };
	return CNA_OK;
}

static bool access_linux(struct cna_linux_ptr at, size_t size)
{
	uint16_t checked = (uint16_t)(at.address >> TOKEN_SIZE_SHIFT);

	check_locked();
	CHECK((at.address == token(checked).address) && (size <= checked),
	      "G5: an access for Linux stays inside a checked range");
	CHECK(!history.copy_failed, "a call ends at a copy that fails");
	history.linux_accesses++;
	history.copy_failed = nondet_flag();
	return !history.copy_failed;
}

/* Another core may be writing, so no two reads need agree. */
int cna_linux_read_desc(const struct cna_linux_ring *ring, uint32_t nth,
			struct cna_linux_desc *desc)
{
	*desc = nondet_desc();
	if (!access_linux(cna_linux_desc_at(ring, nth), sizeof(*desc))) {
		return CNA_E_RANGE;
	}
	return nondet_flag() ? CNA_OK : CNA_E_CHAIN;
}

bool cna_linux_read(void *to, uint64_t address, uint64_t size)
{
	struct cna_linux_ptr from;

	if (!cna_linux_check(address, size, &from)) {
		return false;
	}
	tx_fill(to, size, true);
	if (!access_linux(from, size)) {
		tx_tear(to);
		return false;
	}
	return true;
}

static bool frame_written;

/* A copy that fails may still show Linux the whole frame. */
bool linux_write_frame(struct cna_linux_ptr to, const void *from, size_t size)
{
	CHECK(ENET_RX_PAD + size <= CNA_RECEIVE_BUFFER_SIZE,
	      "a frame fits the buffer that Linux must offer");
	rx_give_to_linux(from, size);
	schedule_linux_moves_frame();
	frame_written = access_linux(to, size);
	return frame_written;
}

bool linux_write_desc(struct cna_linux_ptr to,
		      const struct cna_linux_desc *from, size_t size)
{
	CHECK(size <= sizeof(*from), "G5: only a descriptor is written back");
	CHECK(frame_written, "a descriptor goes back only with a whole frame");
	frame_written = false;
	if (!access_linux(to, size)) {
		return false;
	}
	rx_note_delivery();
	history.linux_received++;
	return true;
}
