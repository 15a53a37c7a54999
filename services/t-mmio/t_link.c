/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The MDIO bus and the PHY, by IEEE 802.3 clauses 22, 28 and 40. */

#include "t_mmio.h"
#include "t_rx.h"
#include "t_tx.h"

#define MII_BMCR	   0U
#define MII_BMSR	   1U
#define MII_ADVERTISE	   4U
#define MII_PARTNER	   5U
#define MII_ADVERTISE_1000 9U
#define MII_PARTNER_1000   10U
#define MII_FIELD_MASK	   0x1fU
#define MII_NO_ANSWER	   0xffffU

#define BMCR_RESET     0x8000U
#define BMCR_100       0x2000U
#define BMCR_AUTONEG   0x1000U
#define BMCR_RESTART   0x0200U
#define BMCR_FULL      0x0100U
#define BMCR_1000      0x0040U
#define BMCR_CUTS_LINK 0x4c00U /* loopback, power-down, isolate */
#define BMSR_GIGABIT   0x0100U
#define BMSR_LINK      0x0004U

#define ABILITY_100_FULL  0x0100U
#define ABILITY_100_HALF  0x0080U
#define ABILITY_10_FULL	  0x0040U
#define ABILITY_ALL	  0x01e1U
#define ABILITY_1000_FULL 0x0200U /* two bits higher for the partner */

/* A transfer takes 26 us. A count bounds the wait, as the clock may stop. */
#define MDIO_POLLS_MAX	       20000U
#define POLL_UP_US	       250000U
#define HUNG_POLLS	       8U
#define HUNG_POLLS_WITH_FRAMES 240U
#define POLL_DOWN_US	       50000U

enum {
	STATUS,
	CONTROL,
	OURS,
	THEIRS,
	OURS_1000,
	THEIRS_1000
};

static const uint8_t link_registers[T_LINK_REGISTERS] = {
	[STATUS] = MII_BMSR,
	[CONTROL] = MII_BMCR,
	[OURS] = MII_ADVERTISE,
	[THEIRS] = MII_PARTNER,
	[OURS_1000] = MII_ADVERTISE_1000,
	[THEIRS_1000] = MII_PARTNER_1000,
};

static void forget_mode(struct t_link *link)
{
	link->resolved = false;
	link->step = STATUS;
	link->seen[STATUS] = 0U;
}

/* Every transfer ends under the lock, so the two worlds' never mix. */
static uint16_t transfer(struct cna *cna, uint32_t operation, uint32_t reg,
			 uint16_t data)
{
	cna_port_reg_write(ENET_EIR, ENET_EIR_MII);
	cna_port_reg_write(ENET_MMFR,
			   operation | (cna->link.phy << ENET_MMFR_PHY_SHIFT) |
				   (reg << ENET_MMFR_REG_SHIFT) | data);
	for (uint32_t i = 0U; i < MDIO_POLLS_MAX; i++) {
		if ((cna_port_reg_read(ENET_EIR) & ENET_EIR_MII) != 0U) {
			return (uint16_t)cna_port_reg_read(ENET_MMFR);
		}
	}
	cna->counters[CNA_COUNT_MDIO_TIMEOUTS]++;
	forget_mode(&cna->link);
	return MII_NO_ANSWER;
}

static bool is_up(uint16_t bmsr)
{
	return (bmsr != MII_NO_ANSWER) && ((bmsr & BMSR_LINK) != 0U);
}

static uint16_t phy_read(struct cna *cna, uint32_t reg)
{
	uint16_t value = transfer(cna, ENET_MMFR_READ, reg, 0U);

	/* The link bit latches a drop for one read only, which may be Linux's.
	 */
	if ((reg == MII_BMSR) && !is_up(value)) {
		forget_mode(&cna->link);
	}
	return value;
}

static void phy_write(struct cna *cna, uint32_t reg, uint32_t value)
{
	(void)transfer(cna, ENET_MMFR_WRITE, reg, (uint16_t)value);
}

static uint32_t resolve_mode(const uint16_t *seen)
{
	uint32_t control = seen[CONTROL];
	uint32_t common = seen[OURS] & seen[THEIRS];
	uint32_t common_1000 = seen[OURS_1000] & (seen[THEIRS_1000] >> 2);

	if ((control & BMCR_AUTONEG) == 0U) {
		return (((control & BMCR_1000) != 0U) ? T_LINK_1000 : 0U) |
		       (((control & BMCR_100) != 0U) ? T_LINK_100 : 0U) |
		       (((control & BMCR_FULL) != 0U) ? T_LINK_FULL : 0U);
	}
	if (((seen[STATUS] & BMSR_GIGABIT) != 0U) &&
	    ((common_1000 & ABILITY_1000_FULL) != 0U)) {
		return T_LINK_1000 | T_LINK_FULL;
	}
	if ((common & ABILITY_100_FULL) != 0U) {
		return T_LINK_100 | T_LINK_FULL;
	}
	if ((common & ABILITY_100_HALF) != 0U) {
		return T_LINK_100;
	}
	return ((common & ABILITY_10_FULL) != 0U) ? T_LINK_FULL : 0U;
}

/*
 * Linux's TX watchdog can no longer restart a MAC that has hung or stopped at a
 * bus error. A restart loses unread frames, so it waits longer for those.
 */
static void watch_mac(struct cna *cna)
{
	struct t_link *link = &cna->link;
	uint32_t patience = t_rx_has_more_than(cna, 0U) ? HUNG_POLLS_WITH_FRAMES
							: HUNG_POLLS;

	link->stalled_polls =
		t_tx_is_stalled(cna) ? link->stalled_polls + 1U : 0U;
	if ((link->stalled_polls > patience) ||
	    ((cna_port_reg_read(ENET_ECR) & ENET_ECR_ETHEREN) == 0U)) {
		link->stalled_polls = 0U;
		t_mmio_restart(cna);
	}
}

void t_link_follow(struct cna *cna, uint64_t now_us)
{
	struct t_link *link = &cna->link;
	uint32_t step = link->step;
	uint32_t mode;

	if ((step == STATUS) && (now_us < link->next_poll_us)) {
		return;
	}
	link->seen[step] = phy_read(cna, link_registers[step]);
	if (!is_up(link->seen[STATUS])) {
		link->next_poll_us = now_us + POLL_DOWN_US;
		return;
	}
	if (link->resolved) {
		link->next_poll_us = now_us + POLL_UP_US;
		watch_mac(cna);
		return;
	}
	link->step = (step + 1U) % T_LINK_REGISTERS;
	if (link->step != STATUS) {
		return;
	}

	link->resolved = true;
	link->ups++;
	mode = resolve_mode(link->seen);
	if (mode != link->mode) {
		link->mode = mode;
		t_mmio_restart(cna);
	}
}

/*
 * Linux resets and suspends the PHY with its interface, and the link stays.
 * Nor may it have a quick switch, such as an RGMII delay, with which to mute
 * the link just while trusted frames leave. What it may write takes a
 * renegotiation.
 */
static void write_for_linux(struct cna *cna, uint32_t reg, uint32_t value)
{
	uint32_t allowed = (1U << MII_ADVERTISE) | (1U << MII_ADVERTISE_1000) |
			   cna->setup.phy_linux_registers;

	if (((allowed >> reg) & 1U) != 0U) {
		phy_write(cna, reg, value);
	} else if ((reg == MII_BMCR) && ((value & BMCR_RESET) == 0U)) {
		phy_write(cna, reg, value & ~BMCR_CUTS_LINK);
	}
}

int t_link_request(struct cna *cna, uint32_t *mmfr)
{
	uint32_t operation = *mmfr & ENET_MMFR_OP_MASK;
	uint32_t phy = (*mmfr >> ENET_MMFR_PHY_SHIFT) & MII_FIELD_MASK;
	uint32_t reg = (*mmfr >> ENET_MMFR_REG_SHIFT) & MII_FIELD_MASK;
	bool is_ours = phy == cna->link.phy;

	if (operation == ENET_MMFR_READ) {
		*mmfr = (*mmfr & ~(uint32_t)UINT16_MAX) |
			(is_ours ? phy_read(cna, reg) : MII_NO_ANSWER);
	} else if ((operation == ENET_MMFR_WRITE) && is_ours) {
		write_for_linux(cna, reg, *mmfr & UINT16_MAX);
	} else if (*mmfr != 0U) {
		/* The driver's probe writes 0, which is no transfer at all. */
		return CNA_E_DENIED;
	}

	/* Linux often hears of a new link first, and starts to send at once. */
	if (!cna->link.resolved) {
		cna->link.next_poll_us = 0U;
	}
	return CNA_OK;
}

/* Downwards, because some PHYs also answer at address 0. */
static bool find_phy(struct cna *cna)
{
	for (uint32_t i = 0U; i <= MII_FIELD_MASK; i++) {
		uint16_t status;

		cna->link.phy = MII_FIELD_MASK - i;
		status = phy_read(cna, MII_BMSR);
		if ((status != MII_NO_ANSWER) && (status != 0U)) {
			return true;
		}
	}
	return false;
}

bool t_link_init(struct cna *cna)
{
	if (!find_phy(cna)) {
		return false;
	}
	for (size_t i = 0U; i < cna->setup.phy_step_count; i++) {
		const struct cna_phy_step *step = &cna->setup.phy_steps[i];
		uint32_t kept =
			phy_read(cna, step->reg) & ~(uint32_t)step->clear;

		phy_write(cna, step->reg, kept | step->set);
	}
	/* What Linux will advertise, so that it has no cause to renegotiate. */
	phy_write(cna, MII_ADVERTISE, ABILITY_ALL);
	if ((phy_read(cna, MII_BMSR) & BMSR_GIGABIT) != 0U) {
		phy_write(cna, MII_ADVERTISE_1000, ABILITY_1000_FULL);
	}
	phy_write(cna, MII_BMCR, BMCR_AUTONEG | BMCR_RESTART);
	return true;
}
