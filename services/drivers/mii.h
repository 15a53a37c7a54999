/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The PHY, by IEEE 802.3 clauses 22, 28 and 40. */

#ifndef MII_H
#define MII_H

#include <cna/monitor.h>

#define MII_BMCR	   0U
#define MII_ADVERTISE	   4U
#define MII_ADVERTISE_1000 9U
#define MII_FIELD_MASK	   0x1fU
#define MII_NO_ANSWER	   0xffffU

#define MII_BMCR_RESET	   0x8000U
/* guard: phy-stays-up */
#define MII_BMCR_CUTS_LINK 0x4c00U /* loopback, power-down, isolate */

struct mii_link {
	uint32_t address; /* the PHY's */
	uint32_t mode;	  /* as enet_mac.h has it */
	bool resolved;	  /* the link has stayed up since mode was read */
	uint32_t ups;
	uint32_t step; /* not 0 while a new link's mode is being read */
};

/* False if no PHY answers. */
bool mii_init(const struct cna_phy *setup);
uint16_t mii_read(uint32_t reg);
void mii_write(uint32_t reg, uint32_t value);

/* At most one read a call. True if it found the link up, in a known mode. */
bool mii_follow(uint64_t now_us);
/* Has the next call look at a link that is down, however soon that is. */
void mii_hurry(void);
const struct mii_link *mii_link(void);

#endif /* MII_H */
