/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Makes ENET the only secure DMA master. NXP's sources give its place in the
 * CSU's SA register as 8 or as 9, so it is found by experiment.
 */

#include <arch_helpers.h>
#include <common/debug.h>
#include <drivers/delay_timer.h>
#include <lib/mmio.h>

#include <cna/enet.h>
#include <cna/port.h>
#include <imx8m_csu.h>
#include <n8m_private.h>

/* For master i, bit 2i makes it non-secure and bit 2i + 1 locks that. */
#define SA_REGISTER	      CSU_SA_REG(0)
#define SA_MASTERS	      16U
#define SA_ALL_NON_SECURE     0x55555555U
#define SA_ALL_LOCKED	      0xaaaaaaaaU
#define SA_NON_SECURE(master) BIT_32(2U * (master))

#define PROBE_FRAME_SIZE 60U
#define PROBE_TIMEOUT_US 500000U
#define RESET_US	 10U

/* ENET's bit in SA; 0 until it is found. */
static uint32_t enet_bit;

static void reset_enet(void)
{
	cna_port_reg_write(ENET_ECR, ENET_ECR_RESET);
	udelay(RESET_US);
	cna_port_reg_write(ENET_EIR, UINT32_MAX);
}

/* Whether ENET can send a frame from the carve-out, looped inside the MAC. */
static bool reaches_carve_out(uint32_t sa)
{
	static volatile struct enet_desc desc ENET_ALIGNED CNA_UNCACHED;
	static volatile uint8_t frame[PROBE_FRAME_SIZE] CNA_UNCACHED;
	uint64_t timeout = timeout_init_us(PROBE_TIMEOUT_US);
	bool sent = false;

	mmio_write_32(SA_REGISTER, sa);
	desc.length = PROBE_FRAME_SIZE;
	desc.buffer = cna_port_dma_address(frame);
	desc.flags = 0U;
	desc.status = ENET_DESC_OWNED | ENET_DESC_WRAP | ENET_DESC_LAST |
		      ENET_DESC_TX_CRC;
	dsbsy();

	reset_enet();
	cna_port_reg_write(ENET_RCR,
			   ENET_RCR_MAX_FL(PROBE_FRAME_SIZE + ENET_FCS_SIZE) |
				   ENET_RCR_MII_MODE | ENET_RCR_LOOP);
	cna_port_reg_write(ENET_TCR, ENET_TCR_FDEN);
	cna_port_reg_write(ENET_TDSR0, cna_port_dma_address(&desc));
	cna_port_reg_write(ENET_ECR,
			   ENET_ECR_ETHEREN | ENET_ECR_EN1588 | ENET_ECR_DBSWP);
	cna_port_reg_write(ENET_TDAR0, ENET_DAR_ACTIVE);

	while (!sent && !timeout_elapsed(timeout) &&
	       ((cna_port_reg_read(ENET_EIR) & ENET_EIR_EBERR) == 0U)) {
		sent = (desc.status & ENET_DESC_OWNED) == 0U;
	}
	cna_port_reg_write(ENET_ECR, 0U);
	reset_enet();
	return sent;
}

/* ENET's is the one bit that stops it, and without which nothing does. */
static uint32_t find_enet_bit(void)
{
	for (uint32_t master = 0U; master < SA_MASTERS; master++) {
		uint32_t bit = SA_NON_SECURE(master);

		if (!reaches_carve_out(bit) &&
		    reaches_carve_out(SA_ALL_NON_SECURE & ~bit)) {
			NOTICE("CNA: ENET is DMA master %u\n", master);
			return bit;
		}
	}
	return 0U;
}

void n8m_lock_dma_masters(void)
{
	enet_bit = find_enet_bit();
	if (enet_bit == 0U) {
		/* A guess could cut ENET off. The self-check reports this. */
		mmio_write_32(SA_REGISTER, 0U);
		return;
	}
	mmio_write_32(SA_REGISTER,
		      (SA_ALL_NON_SECURE & ~enet_bit) | SA_ALL_LOCKED);
}

bool n8m_dma_masters_are_locked(void)
{
	return (enet_bit != 0U) && (mmio_read_32(SA_REGISTER) == ~enet_bit);
}
