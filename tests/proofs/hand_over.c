/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* For any size that a service hands over, a fetch stays in the staging area. */

#include "proof.h"

#include "services/lifecycle/update.c" /* NOLINT(bugprone-suspicious-include): for its state */

static const uint8_t staging;
static bool is_checked;
static uint64_t checked_size;
static bool is_copied;

void cna_port_lock(void)
{
}

void cna_port_unlock(void)
{
}

void cna_reset_board(void)
{
}

void cna_count(enum cna_counter counter, uint64_t amount)
{
}

uint64_t cna_port_now_us(void)
{
	return nondet_u64();
}

bool cna_linux_check(uint64_t address, uint64_t size,
		     struct cna_linux_ptr *checked)
{
	is_checked = nondet_flag();
	checked_size = size;
	return is_checked;
}

bool cna_port_linux_write(struct cna_linux_ptr to, const void *from,
			  size_t size)
{
	CHECK(is_checked && (size <= checked_size),
	      "G5: a fetch stays inside a checked range");
	CHECK(SAME_OBJECT(from, &staging) && (size <= CNA_IMAGE_MAX) &&
		      (OFFSET(from) <= CNA_IMAGE_MAX - size),
	      "G5: a fetch reads only the staging area");
	is_copied = nondet_flag();
	return is_copied;
}

void prove_hand_over(void)
{
	uint64_t size = nondet_u64();
	bool in_hold;
	int result;

	HAVOC(update);
	update.setup.staging = &staging;
	/* No other call enters this state, or sets a size other than 0. */
	ASSUME(update.state != CNA_UPDATE_INSTALLING);
	in_hold = update.state == CNA_UPDATE_HOLD;

	result = cna_hand_over(size);
	CHECK((result == CNA_OK) ==
		      (in_hold && (size != 0U) && (size <= CNA_IMAGE_MAX)),
	      "a size is taken only in a hold, and only if it fits");

	result = cna_loader_fetch(nondet_u64(), nondet_u64(), nondet_u64());
	CHECK((result == CNA_OK) == is_copied, "a copy that fails is reported");

	COVER(is_copied && (size == CNA_IMAGE_MAX), "the largest image");
	COVER(is_checked && !is_copied, "a bus error");
}
