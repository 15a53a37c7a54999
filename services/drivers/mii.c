/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "cna_counters.h"
#include "enet_mac.h"
#include "mii.h"

#define MII_BMSR	 1U
#define MII_PARTNER	 5U
#define MII_PARTNER_1000 10U

#define BMCR_100     0x2000U
#define BMCR_AUTONEG 0x1000U
#define BMCR_RESTART 0x0200U
#define BMCR_FULL    0x0100U
#define BMCR_1000    0x0040U
#define BMSR_GIGABIT 0x0100U
#define BMSR_LINK    0x0004U

#define ABILITY_100_FULL  0x0100U
#define ABILITY_100_HALF  0x0080U
#define ABILITY_10_FULL	  0x0040U
#define ABILITY_ALL	  0x01e1U
#define ABILITY_1000_FULL 0x0200U /* two bits higher for the partner */

#define POLL_UP_US   250000U
#define POLL_DOWN_US 50000U

enum {
	STATUS,
	CONTROL,
	OURS,
	THEIRS,
	OURS_1000,
	THEIRS_1000,
	STEPS
};

static const uint8_t link_registers[STEPS] = {
	[STATUS] = MII_BMSR,
	[CONTROL] = MII_BMCR,
	[OURS] = MII_ADVERTISE,
	[THEIRS] = MII_PARTNER,
	[OURS_1000] = MII_ADVERTISE_1000,
	[THEIRS_1000] = MII_PARTNER_1000,
};

static struct {
	struct mii_link link;
	uint16_t seen[STEPS];
	uint64_t next_poll_us;
} phy;

static void forget_mode(void)
{
	phy.link.resolved = false;
	phy.link.step = STATUS;
	phy.seen[STATUS] = 0U;
}

/* Every transfer ends under the lock, so no two callers' mix. */
static uint16_t transfer(uint32_t operation, uint32_t reg, uint16_t data)
{
	uint32_t mmfr = operation | (phy.link.address << ENET_MMFR_PHY_SHIFT) |
			(reg << ENET_MMFR_REG_SHIFT) | data;
	uint16_t answer = MII_NO_ANSWER;

	if (!enet_mac_mdio(mmfr, &answer)) {
		cna_count(CNA_COUNT_MDIO_TIMEOUTS, 1U);
		forget_mode();
	}
	return answer;
}

static bool is_up(uint16_t bmsr)
{
	return (bmsr != MII_NO_ANSWER) && ((bmsr & BMSR_LINK) != 0U);
}

uint16_t mii_read(uint32_t reg)
{
	uint16_t value = transfer(ENET_MMFR_READ, reg, 0U);

	/* The link bit latches a drop for one read only, whoever makes it. */
	if ((reg == MII_BMSR) && !is_up(value)) {
		forget_mode();
	}
	return value;
}

void mii_write(uint32_t reg, uint32_t value)
{
	(void)transfer(ENET_MMFR_WRITE, reg, (uint16_t)value);
}

static uint32_t resolve_mode(const uint16_t *seen)
{
	uint32_t control = seen[CONTROL];
	uint32_t common = seen[OURS] & seen[THEIRS];
	uint32_t common_1000 = seen[OURS_1000] & (seen[THEIRS_1000] >> 2);

	if ((control & BMCR_AUTONEG) == 0U) {
		uint32_t slow = ((control & BMCR_100) != 0U) ? 100U : 10U;

		return (((control & BMCR_1000) != 0U) ? 1000U : slow) |
		       (((control & BMCR_FULL) != 0U) ? ENET_MODE_FULL : 0U);
	}
	if (((seen[STATUS] & BMSR_GIGABIT) != 0U) &&
	    ((common_1000 & ABILITY_1000_FULL) != 0U)) {
		return 1000U | ENET_MODE_FULL;
	}
	if ((common & ABILITY_100_FULL) != 0U) {
		return 100U | ENET_MODE_FULL;
	}
	if ((common & ABILITY_100_HALF) != 0U) {
		return 100U;
	}
	return 10U | (((common & ABILITY_10_FULL) != 0U) ? ENET_MODE_FULL : 0U);
}

bool mii_follow(uint64_t now_us)
{
	struct mii_link *link = &phy.link;
	uint32_t step = link->step;

	if ((step == STATUS) && (now_us < phy.next_poll_us)) {
		return false;
	}
	phy.seen[step] = mii_read(link_registers[step]);
	if (!is_up(phy.seen[STATUS])) {
		phy.next_poll_us = now_us + POLL_DOWN_US;
	} else if (link->resolved) {
		phy.next_poll_us = now_us + POLL_UP_US;
	} else if (step + 1U < STEPS) {
		link->step++;
	} else {
		link->step = STATUS;
		link->resolved = true;
		link->ups++;
		link->mode = resolve_mode(phy.seen);
	}
	return link->resolved;
}

void mii_hurry(void)
{
	if (!phy.link.resolved) {
		phy.next_poll_us = 0U;
	}
}

const struct mii_link *mii_link(void)
{
	return &phy.link;
}

/* Downwards, because some PHYs also answer at address 0. */
static bool find_phy(void)
{
	for (uint32_t i = 0U; i <= MII_FIELD_MASK; i++) {
		uint16_t status;

		phy.link.address = MII_FIELD_MASK - i;
		status = mii_read(MII_BMSR);
		if ((status != MII_NO_ANSWER) && (status != 0U)) {
			return true;
		}
	}
	return false;
}

bool mii_init(const struct cna_phy *setup)
{
	if (!find_phy()) {
		return false;
	}
	for (size_t i = 0U; i < setup->step_count; i++) {
		const struct cna_phy_step *step = &setup->steps[i];
		uint32_t kept = mii_read(step->reg) & ~(uint32_t)step->clear;

		mii_write(step->reg, kept | step->set);
	}
	/* What Linux will advertise, so that it has no cause to renegotiate. */
	mii_write(MII_ADVERTISE, ABILITY_ALL);
	if ((mii_read(MII_BMSR) & BMSR_GIGABIT) != 0U) {
		mii_write(MII_ADVERTISE_1000, ABILITY_1000_FULL);
	}
	mii_write(MII_BMCR, BMCR_AUTONEG | BMCR_RESTART);
	return true;
}
