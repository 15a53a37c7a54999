/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "phy.h"
#include "registers.h"
#include "require.h"

#define BMSR_100_AND_10 0x7809U
#define BMSR_GIGABIT	0x0100U
#define FULL_1000_BIT	0x0200U

struct phy phy;

/* ADVERTISE's bit for a mode below gigabit. */
static uint16_t ability(enum link_mode mode)
{
	return (uint16_t)(0x10U << mode);
}

static enum link_mode negotiate(void)
{
	enum link_mode best = LINK_DOWN;

	phy.registers[PARTNER] = 0;
	phy.registers[PARTNER_1000] = 0;
	for (enum link_mode m = HALF_10; m <= phy.partner && m < FULL_1000;
	     m++) {
		phy.registers[PARTNER] |= ability(m);
		if ((phy.registers[ADVERTISE] & ability(m)) != 0) {
			best = m;
		}
	}
	if (phy.partner == FULL_1000 && !phy.lacks_gigabit) {
		phy.registers[PARTNER_1000] = FULL_1000_BIT << 2;
		if ((phy.registers[ADVERTISE_1000] & FULL_1000_BIT) != 0) {
			best = FULL_1000;
		}
	}
	return best;
}

static enum link_mode forced_mode(uint16_t control)
{
	bool full = (control & BMCR_FULL) != 0;

	if ((control & BMCR_1000) != 0) {
		return full && (control & BMCR_100) == 0 ? FULL_1000
							 : LINK_DOWN;
	}
	if ((control & BMCR_100) != 0) {
		return full ? FULL_100 : HALF_100;
	}
	return full ? FULL_10 : HALF_10;
}

void phy_plug(enum link_mode partner)
{
	uint16_t control = phy.registers[BMCR];

	phy.partner = partner;
	phy.link_dropped = true;
	phy.drops++;
	if (partner == LINK_DOWN ||
	    (control & (BMCR_LOOPBACK | BMCR_POWER_DOWN | BMCR_ISOLATE)) != 0) {
		phy.mode = LINK_DOWN;
	} else if ((control & BMCR_AUTONEG) != 0) {
		phy.mode = negotiate();
	} else {
		phy.mode = forced_mode(control);
	}
}

/* As a boot loader may leave it: off, and advertising nothing. */
void phy_power_on(void)
{
	phy = (struct phy){ .empty_bus = 0xffff, .partner = FULL_1000 };
	phy.registers[BMCR] = BMCR_POWER_DOWN;
	phy.registers[PHY_ID] = 0x004d;
}

static uint16_t read_register(uint32_t reg)
{
	if (reg == BMSR) {
		bool up = phy.mode != LINK_DOWN && !phy.link_dropped;

		phy.link_dropped = false;
		return BMSR_100_AND_10 | (up ? BMSR_LINK : 0) |
		       (phy.lacks_gigabit ? 0 : BMSR_GIGABIT);
	}
	if (phy.lacks_gigabit &&
	    (reg == ADVERTISE_1000 || reg == PARTNER_1000)) {
		return 0xffff;
	}
	return phy.registers[reg];
}

static void write_register(uint32_t reg, uint16_t value)
{
	if (reg == BMCR) {
		bool changed = value != phy.registers[BMCR];

		REQUIRE((value & BMCR_RESET) == 0, "the PHY was reset");
		phy.registers[BMCR] = value & ~BMCR_RESTART;
		if (changed) {
			phy_plug(phy.partner);
		}
	} else if (reg != PARTNER && reg != PARTNER_1000) {
		phy.registers[reg] = value;
	}
}

uint32_t phy_transfer(uint32_t mmfr)
{
	uint32_t address = (mmfr >> 23) & 31;
	uint32_t reg = (mmfr >> 18) & 31;
	/* Like many PHYs, this one takes address 0 as a broadcast. */
	bool answers = !phy.absent && (address == PHY_ADDRESS || address == 0);

	if ((mmfr & ~0xffffU) == MMFR_READ(address, reg)) {
		return MMFR_READ(address, reg) |
		       (answers ? read_register(reg) : phy.empty_bus);
	}
	REQUIRE(mmfr == MMFR_WRITE(address, reg, mmfr & 0xffff),
		"%#x is no clause 22 transfer", mmfr);
	if (answers) {
		write_register(reg, (uint16_t)mmfr);
	}
	return mmfr;
}
