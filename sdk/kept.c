/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <cna/kept.h>
#include <cna/update.h>

/* From service.ld.S. The upload has the first half of its page. */
extern uint8_t cna_kept_upload[2U * CNA_KEPT_SIZE];

_Static_assert(sizeof(struct cna_upload) <= CNA_KEPT_SIZE, "the upload fits");

void *cna_kept_memory(void)
{
	return &cna_kept_upload[CNA_KEPT_SIZE];
}
