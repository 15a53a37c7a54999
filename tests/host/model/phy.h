/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* A clause 22 PHY (IEEE 802.3) and its link partner. Negotiation is instant. */

#ifndef PHY_H
#define PHY_H

#include <stdbool.h>
#include <stdint.h>

#define PHY_ADDRESS 4U

enum {
	BMCR = 0,
	BMSR = 1,
	PHY_ID = 2,
	ADVERTISE = 4,
	PARTNER = 5,
	ADVERTISE_1000 = 9,
	PARTNER_1000 = 10,
	PHY_VENDOR = 29,
};

#define BMCR_RESET	0x8000U
#define BMCR_LOOPBACK	0x4000U
#define BMCR_100	0x2000U
#define BMCR_AUTONEG	0x1000U
#define BMCR_POWER_DOWN 0x0800U
#define BMCR_ISOLATE	0x0400U
#define BMCR_RESTART	0x0200U
#define BMCR_FULL	0x0100U
#define BMCR_1000	0x0040U
#define BMSR_LINK	0x0004U

/* In rising order of preference. */
enum link_mode {
	LINK_DOWN,
	HALF_10,
	FULL_10,
	HALF_100,
	FULL_100,
	FULL_1000
};

extern struct phy {
	bool absent;
	bool lacks_gigabit;
	uint16_t empty_bus; /* what a read gives when nothing answers */
	uint16_t registers[32];
	enum link_mode partner; /* its best mode */
	enum link_mode mode;
	bool link_dropped; /* latched until BMSR is read */
	unsigned int drops;
} phy;

void phy_power_on(void);
/* Unplugs the cable, and plugs in this partner. */
void phy_plug(enum link_mode partner);
/* Takes MMFR as written, and returns it as the transfer leaves it. */
uint32_t phy_transfer(uint32_t mmfr);

#endif /* PHY_H */
