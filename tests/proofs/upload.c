/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* An induction over the SDK's upload calls: only a whole image is handed on. */

#include <string.h>

#include "proof.h"

static void copy(const void *to, const void *from, size_t size);

#undef memcpy
#define memcpy copy
#include "sdk/update.c" /* NOLINT(bugprone-suspicious-include): for the above */

struct cna_upload cna_kept_upload;

static uint8_t data;
static bool in_hold;
/* One byte of the staging area, and whether this upload has written it. */
static uint32_t watched;
static bool is_written;
static uint32_t copies;
static uint64_t handed_over;

static void copy(const void *to, const void *from, size_t size)
{
	size_t at = OFFSET(to);

	copies++;
	if (!SAME_OBJECT(to, cna_staging)) {
		CHECK((to == cna_kept_upload.sha256) &&
			      (size == CNA_DIGEST_SIZE),
		      "any other copy is of the digest");
		return;
	}
	CHECK(in_hold && (at <= CNA_IMAGE_MAX) && (size <= CNA_IMAGE_MAX - at),
	      "a write stays inside the staging area, in a hold");
	is_written |= (watched >= at) && (watched - at < size);
}

bool cna_may_read(const void *memory, size_t size)
{
	return nondet_flag();
}

int cna_read_update(struct cna_update_status *status)
{
	status->state = nondet_u32();
	ASSUME((status->state == CNA_UPDATE_HOLD) == in_hold);
	return CNA_OK;
}

/* As hand_over.c shows the monitor's to be. */
int cna_hand_over(uint64_t size)
{
	if (!in_hold || (size == 0U) || (size > CNA_IMAGE_MAX)) {
		return in_hold ? CNA_E_INVALID : CNA_E_DENIED;
	}
	handed_over = size;
	return CNA_OK;
}

static void invariant(enum role role)
{
	const struct cna_upload *upload = &cna_kept_upload;

	INVARIANT(role,
		  (upload->received <= upload->size) &&
			  (upload->size <= CNA_IMAGE_MAX),
		  "an upload fits the staging area");
	INVARIANT(role, IMPLIES(watched < upload->received, is_written),
		  "what was received has no gap");
}

void prove_upload(void)
{
	struct cna_upload before;
	int result;

	HAVOC(cna_kept_upload);
	in_hold = nondet_flag();
	watched = nondet_u32();
	is_written = nondet_flag();
	invariant(ASSUMED);
	before = cna_kept_upload;

	if (nondet_flag()) {
		result = cna_update_begin(nondet_u32(), &data);
		is_written = is_written && (result != CNA_OK);
	} else if (nondet_flag()) {
		result = cna_update_write(nondet_u32(), &data, nondet_u32());
	} else {
		result = cna_update_submit();
	}

	invariant(CHECKED);
	CHECK(IMPLIES(handed_over != 0U,
		      (handed_over == before.size) &&
			      IMPLIES(watched < handed_over, is_written)),
	      "only a whole upload is handed over");
	CHECK(IMPLIES(result != CNA_OK,
		      (copies == 0U) && (handed_over == 0U) &&
			      __CPROVER_equal(cna_kept_upload, before)),
	      "a refused call changes nothing");

	COVER(handed_over == CNA_IMAGE_MAX, "the largest image is handed over");
	COVER((cna_kept_upload.received == CNA_IMAGE_MAX) &&
		      (before.received < CNA_IMAGE_MAX),
	      "its last piece is written");
}
