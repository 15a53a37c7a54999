/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* What each platform folder gives the common code: docs/guide/porting.md. */

#ifndef MX8_PLATFORM_H
#define MX8_PLATFORM_H

#include <cna/monitor.h>

/* IEEE 802.3, 22.2.4.3.11: any PHY's way to its MMD registers. */
#define MII_MMD_CONTROL 0x0dU
#define MII_MMD_DATA	0x0eU

extern const struct cna_phy mx8_board_phy;

/* Sets the pads and resets the PHY. ENET's clocks already run. */
void mx8_board_connect_phy(void);

/* By their number in the CSU: each could undo the rest of the lockdown. */
extern const uint8_t mx8_soc_controllers[];
extern const size_t mx8_soc_controller_count;

/* The answer to IMX_SIP_GET_SOC_INFO. Called before the MMU is on. */
uint32_t mx8_soc_revision(void);

/* Sets up the GPC, and powers what Linux can no longer ask it for. */
void mx8_soc_power_up(void);

#endif /* MX8_PLATFORM_H */
