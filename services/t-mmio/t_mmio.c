/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "cna_headers.h"
#include "t_mmio.h"
#include "t_rx.h"
#include "t_tx.h"

#define SHADOW(cna, offset) ((cna)->mmio.shadow[(offset) / 4U])

/* The only events of the real NIC that concern Linux. */
#define LINUX_EVENTS	 (ENET_EIR_TXF | ENET_EIR_RXF)
/* Linux's stop leaves ETHEREN alone set, to keep MDIO working. */
#define ECR_RUNNING	 (ENET_ECR_ETHEREN | ENET_ECR_EN1588)
/* 2.5 MHz and 10 ns of hold time from 266 MHz, as Linux computes them. */
#define MSCR_VALUE	 ((53U << 1) | (2U << 8))
#define MIBC_CONTROLS	 0xa0000000U
#define CRC32_POLYNOMIAL 0xedb88320U

enum policy {
	PASS, /* the bits in value reach the NIC */
	READ_ONLY,
	PINNED,	 /* the NIC has value, Linux a shadow */
	VIRTUAL, /* Linux has a shadow, on which write_virtual() may act */
};

struct rule {
	uint16_t first;
	uint16_t last;
	enum policy policy;
	uint32_t value;
};

/* What is not here is denied. The busiest registers come first. */
static const struct rule rules[] = {
	{ ENET_EIR, ENET_EIMR, VIRTUAL, 0U },
	{ ENET_ECR, ENET_ECR, VIRTUAL, 0U },
	{ ENET_MMFR, ENET_MMFR, VIRTUAL, 0U },
	{ ENET_RCR, ENET_RCR, VIRTUAL, 0U },
	{ ENET_TCR, ENET_TCR, VIRTUAL, 0U },
	/* The exact address filter is the trusted endpoint's. */
	{ ENET_PALR, ENET_PAUR, VIRTUAL, 0U },
	{ ENET_IAUR, ENET_IALR, VIRTUAL, 0U },
	/* A ring's address is DMA anywhere, and its doorbell can hang TX. */
	{ ENET_RDSR0, ENET_TDSR0, VIRTUAL, 0U },
	{ ENET_RDSR1, ENET_TDSR1, VIRTUAL, 0U },
	{ ENET_RDSR2, ENET_TDSR2, VIRTUAL, 0U },
	{ ENET_RDAR0, ENET_TDAR0, VIRTUAL, 0U },
	{ ENET_RDAR1, ENET_TDAR2, VIRTUAL, 0U },
	/* These could split, truncate or shift frames, by their size. */
	{ ENET_MRBR0, ENET_MRBR0, PINNED, CNA_RECEIVE_BUFFER_SIZE },
	{ ENET_MRBR1, ENET_MRBR1, PINNED, CNA_RECEIVE_BUFFER_SIZE },
	{ ENET_MRBR2, ENET_MRBR2, PINNED, CNA_RECEIVE_BUFFER_SIZE },
	{ ENET_FTRL, ENET_FTRL, PINNED, CNA_RECEIVE_BUFFER_SIZE },
	{ ENET_TFWR, ENET_TFWR, PINNED, ENET_TFWR_STRFWD },
	{ ENET_RSFL, ENET_RSEM, PINNED, 0U },
	{ ENET_RAEM, ENET_RAFL, PINNED, 8U },
	{ ENET_TACC, ENET_TACC, PINNED, 0U },
	{ ENET_RACC, ENET_RACC, PINNED, ENET_RACC_SHIFT16 },
	/* These could starve ring 2, or steer frames to unread rings. */
	{ ENET_RCMR1, ENET_RCMR2, PINNED, 0U },
	{ ENET_DMA1CFG, ENET_DMA2CFG, PINNED, ENET_DMACFG_ENABLE },
	{ ENET_QOS, ENET_QOS, PINNED, ENET_QOS_ROUND_ROBIN },
	{ ENET_OPD, ENET_OPD, PINNED, 0U },
	{ ENET_MSCR, ENET_MSCR, PINNED, MSCR_VALUE },
	{ ENET_TXIC1, ENET_TXIC2, PINNED, 0U },
	{ ENET_RXIC1, ENET_RXIC2, PINNED, 0U },
	/* Nothing trusted uses interrupts, multicast or the 1588 timer. */
	{ ENET_TXIC0, ENET_TXIC0, PASS, UINT32_MAX },
	{ ENET_RXIC0, ENET_RXIC0, PASS, UINT32_MAX },
	{ ENET_GAUR, ENET_GALR, PASS, UINT32_MAX },
	{ ENET_ATCR, ENET_ATSTMP, PASS, UINT32_MAX },
	{ ENET_TGSR, ENET_TCCR3, PASS, UINT32_MAX },
	{ ENET_MIBC, ENET_MIBC, PASS, MIBC_CONTROLS },
	{ ENET_MIB_FIRST, ENET_MIB_LAST, READ_ONLY, 0U },
};

#define RULES (sizeof(rules) / sizeof(rules[0]))

static const struct rule *find_rule(uint64_t offset)
{
	for (size_t i = 0U; (i < RULES) && (offset % 4U == 0U); i++) {
		if ((offset >= rules[i].first) && (offset <= rules[i].last)) {
			return &rules[i];
		}
	}
	return NULL;
}

static uint32_t unmasked_events(const struct cna *cna)
{
	return cna->mmio.linux_started ? (SHADOW(cna, ENET_EIMR) & LINUX_EVENTS)
				       : 0U;
}

void t_mmio_raise(struct cna *cna, uint32_t events)
{
	cna->mmio.events |= events;
	if ((events & unmasked_events(cna)) != 0U) {
		cna_port_raise_linux_irq();
	}
}

static void apply_interrupt_mask(struct cna *cna)
{
	cna_port_reg_write(ENET_EIMR, unmasked_events(cna));
	t_mmio_raise(cna, cna->mmio.events);
}

static void apply_receive_control(const struct cna *cna)
{
	uint32_t rcr = ENET_RCR_MAX_FL(CNA_RECEIVE_BUFFER_SIZE) |
		       ENET_RCR_RGMII_EN | ENET_RCR_MII_MODE |
		       (SHADOW(cna, ENET_RCR) & ENET_RCR_PROM);

	if ((cna->link.mode & T_LINK_FULL) == 0U) {
		rcr |= ENET_RCR_DRT;
	}
	if ((cna->link.mode & (T_LINK_100 | T_LINK_1000)) == 0U) {
		rcr |= ENET_RCR_RMII_10T;
	}
	cna_port_reg_write(ENET_RCR, rcr);
}

/* Linux's address passes by the hash filter: the top six bits of its CRC. */
static void apply_linux_address(const struct cna *cna)
{
	uint64_t mac = ((uint64_t)SHADOW(cna, ENET_PALR) << 16) |
		       (SHADOW(cna, ENET_PAUR) >> 16);
	uint32_t crc = UINT32_MAX;
	uint64_t filter;

	for (uint32_t byte = CNA_MAC_SIZE; byte > 0U; byte--) {
		crc ^= (uint8_t)(mac >> (8U * (byte - 1U)));
		for (uint32_t bit = 0U; bit < 8U; bit++) {
			crc = (crc >> 1) ^ ((crc & 1U) * CRC32_POLYNOMIAL);
		}
	}
	filter = (uint64_t)1U << (crc >> 26);
	cna_port_reg_write(ENET_IAUR, (uint32_t)(filter >> 32));
	cna_port_reg_write(ENET_IALR, (uint32_t)filter);
}

static int write_virtual(struct cna *cna, uint32_t offset, uint32_t value)
{
	if (offset == ENET_MMFR) {
		int result = t_link_request(cna, &value);

		if (result != CNA_OK) {
			return result;
		}
		cna->mmio.events |= ENET_EIR_MII;
	}
	SHADOW(cna, offset) = value;

	switch (offset) {
	case ENET_EIR:
		cna->mmio.events &= ~value;
		cna_port_reg_write(ENET_EIR, value & LINUX_EVENTS);
		break;
	case ENET_EIMR:
		apply_interrupt_mask(cna);
		break;
	case ENET_ECR:
		cna->mmio.linux_started = (value & ECR_RUNNING) == ECR_RUNNING;
		if (!cna->mmio.linux_started) {
			t_rx_drop_backlog(cna);
		}
		apply_interrupt_mask(cna);
		break;
	case ENET_RCR:
		apply_receive_control(cna);
		break;
	case ENET_TCR:
		if ((value & ENET_TCR_GTS) != 0U) {
			cna->mmio.events |= ENET_EIR_GRA;
		}
		break;
	case ENET_PALR:
	case ENET_PAUR:
		apply_linux_address(cna);
		break;
	default:
		break;
	}
	return CNA_OK;
}

int t_mmio_write(struct cna *cna, uint64_t offset, uint64_t value)
{
	const struct rule *rule = find_rule(offset);

	if (value > UINT32_MAX) {
		return CNA_E_INVALID;
	}
	if ((rule == NULL) || (rule->policy == READ_ONLY)) {
		return CNA_E_DENIED;
	}
	if (rule->policy == PASS) {
		cna_port_reg_write((uint32_t)offset,
				   (uint32_t)value & rule->value);
		return CNA_OK;
	}
	return write_virtual(cna, (uint32_t)offset, (uint32_t)value);
}

int t_mmio_read(struct cna *cna, uint64_t offset, uint64_t *value)
{
	const struct rule *rule = find_rule(offset);

	if (rule == NULL) {
		return CNA_E_DENIED;
	}
	if (offset == ENET_EIR) {
		*value = (cna_port_reg_read(ENET_EIR) & LINUX_EVENTS) |
			 cna->mmio.events;
	} else if ((rule->policy == PASS) || (rule->policy == READ_ONLY)) {
		*value = cna_port_reg_read((uint32_t)offset);
	} else {
		*value = SHADOW(cna, offset);
	}
	return CNA_OK;
}

static void write_pinned(void)
{
	for (size_t i = 0U; i < RULES; i++) {
		const struct rule *rule = &rules[i];

		for (uint32_t at = rule->first;
		     (rule->policy == PINNED) && (at <= rule->last); at += 4U) {
			cna_port_reg_write(at, rule->value);
		}
	}
}

/* No known driver enables class 2 without class 1, so give them all a ring. */
static void park_unused_rings(void)
{
	static volatile struct enet_desc parked ENET_ALIGNED CNA_UNCACHED;

	parked.status = ENET_DESC_WRAP;
	cna_port_reg_write(ENET_TDSR1, cna_port_dma_address(&parked));
	cna_port_reg_write(ENET_RDSR1, cna_port_dma_address(&parked));
	cna_port_reg_write(ENET_RDSR2, cna_port_dma_address(&parked));
}

/*
 * Clearing ETHEREN rewinds every ring. Linux's fec_restart() does the same, as
 * a reset is not safe on the AXI bus.
 */
void t_mmio_restart(struct cna *cna)
{
	const uint8_t *mac = cna->setup.trusted.mac;
	bool full = (cna->link.mode & T_LINK_FULL) != 0U;
	bool gigabit = (cna->link.mode & T_LINK_1000) != 0U;

	cna_port_reg_write(ENET_ECR, 0U);
	/* The NIC has seen the stop before its rings are touched. */
	(void)cna_port_reg_read(ENET_ECR);
	cna_port_dma_barrier();

	write_pinned();
	park_unused_rings();
	t_rx_rewind(cna);
	t_tx_rewind(cna);
	cna_port_reg_write(ENET_PALR, cna_be32(mac));
	cna_port_reg_write(ENET_PAUR, (uint32_t)cna_be16(&mac[4]) << 16);
	cna_port_reg_write(ENET_TCR, full ? ENET_TCR_FDEN : 0U);
	apply_linux_address(cna);
	apply_receive_control(cna);
	apply_interrupt_mask(cna);

	/* The rings are complete before the NIC starts. */
	cna_port_dma_barrier();
	cna_port_reg_write(ENET_ECR, ECR_RUNNING | ENET_ECR_DBSWP |
					     (gigabit ? ENET_ECR_SPEED : 0U));
	cna_port_reg_write(ENET_RDAR0, ENET_DAR_ACTIVE);
	t_tx_kick(cna);
	cna->counters[CNA_COUNT_RESTARTS]++;
}

void t_mmio_init(struct cna *cna)
{
	const uint8_t *mac = cna->setup.linux_mac;

	/* Where the driver looks for an address that a boot loader has set. */
	SHADOW(cna, ENET_PALR) = cna_be32(mac);
	SHADOW(cna, ENET_PAUR) = (uint32_t)cna_be16(&mac[4]) << 16;
	cna->link.mode = T_LINK_1000 | T_LINK_FULL;
	t_mmio_restart(cna);
}
