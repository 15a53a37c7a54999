/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* IOMUXC has no lock for each pad, so it closes whole and a call stands in. */

#include <lib/mmio.h>

#include <mx8_platform.h>
#include <mx8_private.h>
#include <platform_def.h>

int mx8_set_pad(uint64_t offset, uint64_t value)
{
	if ((offset % sizeof(uint32_t) != 0U) || (value > UINT32_MAX)) {
		return CNA_E_INVALID;
	}
	for (size_t i = 0U; i < mx8_board_open_pad_count; i++) {
		/* guard: pads-kept */
		if ((offset >= mx8_board_open_pads[i].first) &&
		    (offset <= mx8_board_open_pads[i].last)) {
			mmio_write_32(MX8_IOMUXC_BASE + offset,
				      (uint32_t)value);
			return CNA_OK;
		}
	}
	return CNA_E_DENIED;
}
