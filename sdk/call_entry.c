/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <cna/sandbox_abi.h>
#include <cna/update.h>

#include "call_entry.h"

/* Too large for any call, where a cast could make a valid number of it. */
static uint32_t saturate(uint64_t number)
{
	return (number > UINT32_MAX) ? UINT32_MAX : (uint32_t)number;
}

int cna_answer_call(void *x0, void *x1, uint64_t x2, uint64_t number)
{
	switch (number) {
	case CNA_CALL_SET_POLICY:
		return cna_set_policy(x0);
	case CNA_CALL_GET_POLICY:
		return cna_get_policy(x0, x1);
	case CNA_CALL_UPDATE_STATUS:
		return cna_update_get_status(x0);
	case CNA_CALL_UPDATE_BEGIN:
		return cna_update_begin(saturate((uintptr_t)x1), x0);
	case CNA_CALL_UPDATE_WRITE:
		return cna_update_write(saturate(x2), x0,
					saturate((uintptr_t)x1));
	default:
		return cna_update_submit();
	}
}
