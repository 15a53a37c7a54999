/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "cna_headers.h"
#include "cna_limits.h"
#include "cna_settings.h"
#include "enet_mac.h"
#include "mii.h"
#include "t_mmio.h"

#define SHADOW(offset) (view.shadow[(offset) / 4U])

/* The only events of the real NIC that concern Linux. */
#define LINUX_EVENTS  (ENET_EIR_TXF | ENET_EIR_RXF)
#define MIBC_CONTROLS 0xa0000000U
#define RULES	      (sizeof(rules) / sizeof(rules[0]))

/*
 * A transfer holds the lock, so Linux's get a sixteenth of the time. It may
 * save up far more than a driver needs, which waits 30 ms for each.
 */
#define MDIO_US		 26U
#define MDIO_TIME_FACTOR 16U
#define MDIO_SAVED_US	 100000U
#define MDIO_WAIT_MAX_US 20000U

enum policy {
	DENIED,
	PASS,
	READ_ONLY,
	VIRTUAL, /* Linux has a shadow, on which write_virtual() may act */
};

/*
 * The busiest registers come first. Those that the driver pins are virtual too,
 * and the rest are denied.
 */
static const struct {
	uint16_t first;
	uint16_t last;
	enum policy policy;
} rules[] = {
	{ ENET_EIR, ENET_EIMR, VIRTUAL },
	{ ENET_ECR, ENET_ECR, /* guard: virtual-reset */ VIRTUAL },
	{ ENET_MMFR, ENET_MMFR, VIRTUAL },
	{ ENET_RCR, ENET_RCR, VIRTUAL },
	{ ENET_TCR, ENET_TCR, VIRTUAL },
	/* The exact address filter is the trusted endpoint's. */
	{ ENET_PALR, ENET_PAUR, VIRTUAL },
	{ ENET_IAUR, ENET_IALR, VIRTUAL },
	/* A ring's address is DMA anywhere, and its doorbell can hang TX. */
	{ ENET_RDSR0, ENET_TDSR0, VIRTUAL },
	{ ENET_RDSR1, ENET_TDSR2, /* guard: ring-addresses */ VIRTUAL },
	{ ENET_RDAR0, ENET_TDAR0, VIRTUAL },
	{ ENET_RDAR1, ENET_TDAR2, VIRTUAL },
	/* Nothing trusted uses interrupts, multicast or the 1588 timer. */
	{ ENET_TXIC0, ENET_TXIC0, PASS },
	{ ENET_RXIC0, ENET_RXIC0, PASS },
	{ ENET_GAUR, ENET_GALR, PASS },
	{ ENET_ATCR, ENET_ATSTMP, PASS },
	{ ENET_TGSR, ENET_TCCR3, PASS },
	{ ENET_MIBC, ENET_MIBC, PASS },
	{ ENET_MIB_FIRST, ENET_MIB_LAST, READ_ONLY },
};

/* The MAC as Linux sees it. */
static struct {
	uint64_t mdio_paid_until_us;
	bool mdio_waits; /* the transfer in MMFR has yet to be made */
	uint32_t events; /* EIR bits that the NIC does not have */
	uint32_t shadow[ENET_QOS / 4U + 1U]; /* what Linux last wrote */
} view;

static enum policy policy_of(uint64_t offset)
{
	if (offset % 4U != 0U) {
		return DENIED;
	}
	for (size_t i = 0U; i < RULES; i++) {
		if ((offset >= rules[i].first) && (offset <= rules[i].last)) {
			return rules[i].policy;
		}
	}
	/* guard: denied-by-default */
	return enet_mac_pins(offset) ? VIRTUAL : DENIED;
}

bool t_mmio_linux_started(void)
{
	return (SHADOW(ENET_ECR) & ENET_ECR_RUNNING) == ENET_ECR_RUNNING;
}

static uint32_t unmasked_events(void)
{
	return t_mmio_linux_started() ? (SHADOW(ENET_EIMR) & LINUX_EVENTS) : 0U;
}

void t_mmio_raise(uint32_t events)
{
	view.events |= events;
	if ((events & unmasked_events()) != 0U) {
		cna_port_raise_linux_irq();
	}
}

static void apply_interrupt_mask(void)
{
	cna_port_reg_write(ENET_EIMR, unmasked_events());
	t_mmio_raise(view.events);
}

static void apply_address(void)
{
	enet_mac_admit(((uint64_t)SHADOW(ENET_PALR) << 16) |
			       (SHADOW(ENET_PAUR) >> 16),
		       (SHADOW(ENET_RCR) & ENET_RCR_PROM) != 0U);
}

void t_mmio_apply(void)
{
	apply_address();
	apply_interrupt_mask();
}

/*
 * Linux resets and suspends the PHY with its interface, and the link stays.
 * Nor may it have a quick switch, such as an RGMII delay, with which to mute
 * the link just while trusted frames leave. What it may write takes a
 * renegotiation.
 */
static void write_phy(uint32_t reg, uint32_t value)
{
	uint32_t allowed = (1U << MII_ADVERTISE) | (1U << MII_ADVERTISE_1000) |
			   cna_settings()->phy.linux_registers;

	/* guard: phy-allow-list */
	if (((allowed >> reg) & 1U) != 0U) {
		mii_write(reg, value);
	} else if ((reg == MII_BMCR) && ((value & MII_BMCR_RESET) == 0U)) {
		mii_write(reg, value & ~MII_BMCR_CUTS_LINK);
	}
}

static bool is_for_our_phy(uint32_t mmfr)
{
	uint32_t phy = (mmfr >> ENET_MMFR_PHY_SHIFT) & MII_FIELD_MASK;

	return (phy == mii_link()->address) ||
	       ((phy != 0U) && (phy == cna_settings()->phy.linux_address));
}

/* By the clock, as Linux can slow MDIO down, unless it has stopped that too. */
static void charge_transfer(uint64_t start_us)
{
	uint64_t now_us = cna_port_now_us();
	uint64_t used_us = cna_max64(now_us - start_us, MDIO_US);
	uint64_t latest_us = now_us + MDIO_SAVED_US + MDIO_WAIT_MAX_US;

	view.mdio_paid_until_us = cna_max64(view.mdio_paid_until_us, start_us) +
				  (used_us * MDIO_TIME_FACTOR);
	/* guard: mdio-wait-bounded */
	if (view.mdio_paid_until_us > latest_us) {
		view.mdio_paid_until_us = latest_us;
	}
}

/* Unless it is too soon. A read's result replaces the low half of MMFR. */
static void make_transfer(void)
{
	uint32_t mmfr = SHADOW(ENET_MMFR);
	uint32_t reg = (mmfr >> ENET_MMFR_REG_SHIFT) & MII_FIELD_MASK;
	uint32_t data = mmfr & UINT16_MAX;
	uint64_t start_us = cna_port_now_us();

	/* guard: mdio-share */
	view.mdio_waits = view.mdio_paid_until_us > start_us + MDIO_SAVED_US;
	if (view.mdio_waits) {
		view.events &= ~ENET_EIR_MII;
		return;
	}
	if ((mmfr & ENET_MMFR_OP_MASK) == ENET_MMFR_READ) {
		data = is_for_our_phy(mmfr) ? mii_read(reg) : MII_NO_ANSWER;
	} else if (mmfr != 0U) {
		write_phy(reg, data);
	}
	charge_transfer(start_us);
	/* Linux often hears of a new link first, and starts to send at once. */
	mii_hurry();
	SHADOW(ENET_MMFR) = (mmfr & ~(uint32_t)UINT16_MAX) | data;
	view.events |= ENET_EIR_MII;
}

static int write_mmfr(uint32_t mmfr)
{
	uint32_t operation = mmfr & ENET_MMFR_OP_MASK;

	/* The driver's probe writes 0, which is no transfer at all. */
	if ((operation != ENET_MMFR_READ) && (mmfr != 0U) &&
	    ((operation != ENET_MMFR_WRITE) || !is_for_our_phy(mmfr))) {
		return CNA_E_DENIED;
	}
	SHADOW(ENET_MMFR) = mmfr;
	make_transfer();
	return view.mdio_waits ? CNA_E_AGAIN : CNA_OK;
}

static void write_virtual(uint32_t offset, uint32_t value)
{
	SHADOW(offset) = value;

	switch (offset) {
	case ENET_EIR:
		view.events &= ~value;
		cna_port_reg_write(ENET_EIR, value & LINUX_EVENTS);
		break;
	case ENET_EIMR:
	case ENET_ECR:
		apply_interrupt_mask();
		break;
	case ENET_TCR:
		if ((value & ENET_TCR_GTS) != 0U) {
			view.events |= ENET_EIR_GRA;
		}
		break;
	case ENET_RCR:
	case ENET_PALR:
	case ENET_PAUR:
		apply_address();
		break;
	default:
		break;
	}
}

int t_mmio_write(uint64_t offset, uint64_t value)
{
	enum policy policy = policy_of(offset);
	uint32_t mask = (offset == ENET_MIBC) ? MIBC_CONTROLS : UINT32_MAX;

	if (value > UINT32_MAX) {
		return CNA_E_INVALID;
	}
	if (offset == ENET_MMFR) {
		return write_mmfr((uint32_t)value);
	}
	if (policy == VIRTUAL) {
		write_virtual((uint32_t)offset, (uint32_t)value);
	} else if (policy == PASS) {
		cna_port_reg_write((uint32_t)offset, (uint32_t)value & mask);
	} else {
		return CNA_E_DENIED;
	}
	return CNA_OK;
}

int t_mmio_read(uint64_t offset, uint64_t *value)
{
	enum policy policy = policy_of(offset);

	if (policy == DENIED) {
		return CNA_E_DENIED;
	}
	if (offset == ENET_EIR) {
		/* The driver polls for it, outside the lock and outside EL3. */
		/* guard: mdio-put-off */
		if (view.mdio_waits) {
			make_transfer();
		}
		*value = (cna_port_reg_read(ENET_EIR) & LINUX_EVENTS) |
			 view.events;
	} else if (policy == VIRTUAL) {
		*value = SHADOW(offset);
	} else {
		*value = cna_port_reg_read((uint32_t)offset);
	}
	return CNA_OK;
}

void t_mmio_init(void)
{
	const uint8_t *mac = cna_settings()->linux_mac;

	/* Where the driver looks for an address that a boot loader has set. */
	SHADOW(ENET_PALR) = cna_be32(mac);
	SHADOW(ENET_PAUR) = (uint32_t)cna_be16(&mac[4]) << 16;
}
