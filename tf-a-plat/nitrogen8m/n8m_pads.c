/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * All of Linux's imx8mq-pinfunc.h but ENET's pads and MDIO input, the PHY's
 * reset, WDOG_B, and the pads for power, boot mode and JTAG.
 */

#include <lib/utils_def.h>

#include <mx8_platform.h>

const struct mx8_pad_range mx8_board_open_pads[] = {
	/* Multiplexers. */
	{ 0x028U, 0x02cU },
	{ 0x034U, 0x048U },
	{ 0x050U, 0x064U },
	{ 0x0a0U, 0x250U },
	/* Pad controls, then input selectors. */
	{ 0x290U, 0x294U },
	{ 0x29cU, 0x2b0U },
	{ 0x2b8U, 0x2ccU },
	{ 0x308U, 0x4bcU },
	{ 0x4c4U, 0x530U },
};
const size_t mx8_board_open_pad_count = ARRAY_SIZE(mx8_board_open_pads);
