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
#include <mx8_private.h>
#include <platform_def.h>

/* For a register's master i, bit 2i makes it non-secure and 2i + 1 locks that.
 */
#define SA_REGISTER(n)	      (CSU_SA_REG(0) + (4U * (n)))
#define SA_MASTERS	      16U
#define SA_NON_SECURE(master) BIT_32(2U * (master))
#define SA_LOCKS(bits)	      ((bits) << 1)

#define PROBE_FRAME_SIZE 60U
#define PROBE_TIMEOUT_US 500000U
#define RESET_US	 10U

/* Each register's known masters, by their non-secure bits. */
static const uint32_t masters[] = MX8_DMA_MASTERS;

/* ENET's bit in the first register; 0 until it is found. */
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

	mmio_write_32(SA_REGISTER(0U), sa);
	desc.length = PROBE_FRAME_SIZE;
	desc.buffer = cna_port_dma_address(frame);
	desc.flags = 0U;
	desc.status = ENET_DESC_OWNED | ENET_DESC_WRAP | ENET_DESC_LAST |
		      ENET_DESC_TX_CRC;
	dsbsy();

	reset_enet();
	/* As NXP's SDK loops back: the board has no clock for plain MII. */
	cna_port_reg_write(ENET_RCR,
			   ENET_RCR_MAX_FL(PROBE_FRAME_SIZE + ENET_FCS_SIZE) |
				   ENET_RCR_RGMII_EN | ENET_RCR_MII_MODE |
				   ENET_RCR_LOOP);
	cna_port_reg_write(ENET_TCR, ENET_TCR_FDEN);
	cna_port_reg_write(ENET_TDSR0, cna_port_dma_address(&desc));
	cna_port_reg_write(ENET_ECR, ENET_ECR_ETHEREN | ENET_ECR_SPEED |
					     ENET_ECR_EN1588 | ENET_ECR_DBSWP);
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

		if (((masters[0] & bit) != 0U) && !reaches_carve_out(bit) &&
		    reaches_carve_out(masters[0] & ~bit)) {
			NOTICE("CNA: ENET is DMA master %u\n", master);
			return bit;
		}
	}
	return 0U;
}

/* The later registers are closed whole: the lists of masters may be short. */
static uint32_t locked_value(size_t n)
{
	/* guard: one-secure-master */
	uint32_t secure = (n == 0U) ? enet_bit : 0U;
	uint32_t closed =
		(n == 0U) ? (masters[0] | SA_LOCKS(masters[0])) : UINT32_MAX;

	return closed & ~secure;
}

void mx8_lock_dma_masters(void)
{
	enet_bit = find_enet_bit();
	/* If ENET was not found, none is secure, and there is no network. */
	for (size_t n = 0U; n < ARRAY_SIZE(masters); n++) {
		/* guard: masters-closed */
		mmio_write_32(SA_REGISTER(n), locked_value(n));
	}
}

bool mx8_dma_masters_are_locked(void)
{
	for (size_t n = 0U; n < ARRAY_SIZE(masters); n++) {
		/* A place without a master may read as 0. */
		if (((mmio_read_32(SA_REGISTER(n)) ^ locked_value(n)) &
		     (masters[n] | SA_LOCKS(masters[n]))) != 0U) {
			return false;
		}
	}
	return enet_bit != 0U;
}
