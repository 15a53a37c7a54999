/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <cna/smc.h>

#include "cna_headers.h"
#include "enet_mac.h"
#include "enet_rx.h"
#include "enet_tx.h"

/* 2.5 MHz and 10 ns of hold time from 266 MHz, as Linux computes them. */
#define MSCR_VALUE	 ((53U << 1) | (2U << 8))
/* A transfer takes 26 us. A count bounds the wait, as the clock may stop. */
#define MDIO_POLLS_MAX	 20000U
#define CRC32_POLYNOMIAL 0xedb88320U
#define PINS		 (sizeof(pins) / sizeof(pins[0]))

static const struct {
	uint16_t first;
	uint16_t last;
	uint32_t value;
} pins[] = {
	/* Other values could split, truncate or shift frames, by their size. */
	{ ENET_MRBR0, ENET_MRBR0, CNA_RECEIVE_BUFFER_SIZE },
	{ ENET_MRBR1, ENET_MRBR1, CNA_RECEIVE_BUFFER_SIZE },
	{ ENET_MRBR2, ENET_MRBR2, CNA_RECEIVE_BUFFER_SIZE },
	{ ENET_FTRL, ENET_FTRL, CNA_RECEIVE_BUFFER_SIZE },
	{ ENET_TFWR, ENET_TFWR, ENET_TFWR_STRFWD },
	{ ENET_RSFL, ENET_RSEM, 0U },
	{ ENET_RAEM, ENET_RAFL, 8U },
	{ ENET_TACC, ENET_TACC, 0U },
	{ ENET_RACC, ENET_RACC, ENET_RACC_SHIFT16 },
	/* Or starve ring 2, or steer frames to unread rings. */
	{ ENET_RCMR1, ENET_RCMR2, 0U },
	{ ENET_DMA1CFG, ENET_DMA2CFG, ENET_DMACFG_ENABLE },
	{ ENET_QOS, ENET_QOS, ENET_QOS_ROUND_ROBIN },
	{ ENET_OPD, ENET_OPD, 0U },
	{ ENET_MSCR, ENET_MSCR, MSCR_VALUE },
	{ ENET_TXIC1, ENET_TXIC2, 0U },
	{ ENET_RXIC1, ENET_RXIC2, 0U },
};

static uint32_t receive_control;

bool enet_mac_pins(uint64_t offset)
{
	for (size_t i = 0U; i < PINS; i++) {
		if ((offset >= pins[i].first) && (offset <= pins[i].last)) {
			return true;
		}
	}
	return false;
}

/*
 * Clearing ETHEREN rewinds every ring. Linux's fec_restart() does the same, as
 * a reset is not safe on the AXI bus.
 */
void enet_mac_stop(void)
{
	cna_port_reg_write(ENET_ECR, 0U);
	/* The NIC has seen the stop before its rings are touched. */
	(void)cna_port_reg_read(ENET_ECR);
	cna_port_dma_barrier();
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

void enet_mac_start(const uint8_t *address, uint32_t mode)
{
	bool full = (mode & ENET_MODE_FULL) != 0U;
	bool gigabit = mode >= 1000U;
	bool slow = mode < 100U;

	for (size_t i = 0U; i < PINS; i++) {
		for (uint32_t at = pins[i].first; at <= pins[i].last;
		     at += 4U) {
			cna_port_reg_write(at, pins[i].value);
		}
	}
	/* guard: unused-rings-parked */
	park_unused_rings();
	enet_rx_rewind();
	enet_tx_rewind();
	receive_control = (receive_control & ENET_RCR_PROM) |
			  ENET_RCR_MAX_FL(CNA_RECEIVE_BUFFER_SIZE) |
			  ENET_RCR_RGMII_EN | ENET_RCR_MII_MODE |
			  (full ? 0U : ENET_RCR_DRT) |
			  (slow ? ENET_RCR_RMII_10T : 0U);
	cna_port_reg_write(ENET_RCR, receive_control);
	cna_port_reg_write(ENET_TCR, full ? ENET_TCR_FDEN : 0U);
	cna_port_reg_write(ENET_PALR, cna_be32(address));
	cna_port_reg_write(ENET_PAUR, (uint32_t)cna_be16(&address[4]) << 16);

	/* The rings are complete before the NIC starts. */
	cna_port_dma_barrier();
	cna_port_reg_write(ENET_ECR, ENET_ECR_RUNNING | ENET_ECR_DBSWP |
					     (gigabit ? ENET_ECR_SPEED : 0U));
	cna_port_reg_write(ENET_RDAR0, ENET_DAR_ACTIVE);
}

/* By the hash filter: the top six bits of the address's CRC. */
void enet_mac_admit(uint64_t address, bool all)
{
	uint32_t crc = UINT32_MAX;
	uint64_t filter;

	for (uint32_t byte = CNA_MAC_SIZE; byte > 0U; byte--) {
		crc ^= (uint8_t)(address >> (8U * (byte - 1U)));
		for (uint32_t bit = 0U; bit < 8U; bit++) {
			crc = (crc >> 1) ^ ((crc & 1U) * CRC32_POLYNOMIAL);
		}
	}
	filter = (uint64_t)1U << (crc >> 26);
	cna_port_reg_write(ENET_IAUR, (uint32_t)(filter >> 32));
	cna_port_reg_write(ENET_IALR, (uint32_t)filter);
	receive_control &= ~ENET_RCR_PROM;
	receive_control |= all ? ENET_RCR_PROM : 0U;
	cna_port_reg_write(ENET_RCR, receive_control);
}

bool enet_mac_mdio(uint32_t mmfr, uint16_t *data)
{
	cna_port_reg_write(ENET_EIR, ENET_EIR_MII);
	cna_port_reg_write(ENET_MMFR, mmfr);
	for (uint32_t i = 0U; i < MDIO_POLLS_MAX; i++) {
		if ((cna_port_reg_read(ENET_EIR) & ENET_EIR_MII) != 0U) {
			*data = (uint16_t)cna_port_reg_read(ENET_MMFR);
			return true;
		}
	}
	return false;
}
