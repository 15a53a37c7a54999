/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * All of Linux's imx8mp-pinfunc.h but ENET's pads and inputs, the PHY's reset
 * and WDOG_B.
 */

#include <lib/utils_def.h>

#include <mx8_platform.h>

const struct mx8_pad_range mx8_board_open_pads[] = {
	/* Multiplexers. */
	{ 0x014U, 0x018U },
	{ 0x020U, 0x14cU },
	{ 0x154U, 0x154U },
	{ 0x190U, 0x24cU },
	/* Pad controls. */
	{ 0x274U, 0x278U },
	{ 0x280U, 0x3acU },
	{ 0x3b4U, 0x3b4U },
	{ 0x3f0U, 0x4acU },
	/* Input selectors. */
	{ 0x4c0U, 0x574U },
	{ 0x590U, 0x634U },
};
const size_t mx8_board_open_pad_count = ARRAY_SIZE(mx8_board_open_pads);
