/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * A key and entropy from CAAM, before the normal world starts. Sources:
 * OP-TEE's imx_snvs.c, caam_blob.c, hal_jr.c and jr_regs.h, and Linux 5.10's
 * caam/regs.h and ctrl.c.
 */

#include <arch_helpers.h>
#include <drivers/delay_timer.h>
#include <lib/mmio.h>

#include <cna/port.h>
#include <mx8_secrets.h>
#include <platform_def.h>

#define SNVS(offset) (IMX_SNVS_BASE + (offset))
#define CAAM(offset) (IMX_CAAM_BASE + (offset))
/* HAB keeps the first ring, so this is the third. */
#define RING(offset) CAAM(0x3000U + (offset))

#define HPSR_CONFIGURATION 0x00007000U
#define HPSR_CLOSED	   0x00003000U
/* The state, and the bits that report a blank or damaged master key. */
#define HPSR_HEALTH	   0x09ff0f00U
#define HPSR_TRUSTED	   0x00000d00U

#define RTMCTL	       CAAM(0x600U)
#define RTMCTL_ACCESS  BIT_32(5)
#define RTMCTL_VALID   BIT_32(10)
#define RTMCTL_ERROR   BIT_32(12)
#define RTMCTL_PROGRAM BIT_32(16)

/* Uncached, since CAAM's DMA is not coherent. Each ring has one place. */
static volatile struct {
	uint32_t key[MX8_SECRET_WORDS];
	uint32_t descriptor[4];
	uint32_t output[2]; /* the descriptor's address, and the status */
	uint32_t input;
} job __aligned(8) CNA_UNCACHED;

static enum cna_obstacle obstacle = CNA_OBSTACLE_CAAM_OFF;

/* The longest sample takes a quarter of a second, at 133 MHz. */
static bool shows(uintptr_t address, uint32_t bits)
{
	uint64_t timeout = timeout_init_us(500000U);

	while (((mmio_read_32(address) & bits) == 0U) &&
	       !timeout_elapsed(timeout)) {
	}
	return (mmio_read_32(address) & bits) != 0U;
}

static bool makes_verification_blob(void)
{
	/* The header; 32 bytes out, to this address; a verification blob. */
	job.descriptor[0] = 0xb0800004U;
	job.descriptor[1] = 0xf8000020U;
	job.descriptor[2] = cna_port_dma_address(job.key);
	job.descriptor[3] = 0x870d0002U;
	job.input = cna_port_dma_address(job.descriptor);
	job.output[1] = UINT32_MAX;

	/* JR2DID: the secure world's alone, and locked until a reset. */
	mmio_write_32(CAAM(0x24U), 0U);
	mmio_write_32(CAAM(0x20U), 0x80098011U);
	/* Each ring's address and size. The high words are 0 from reset. */
	mmio_write_32(RING(0x04U), cna_port_dma_address(&job.input));
	mmio_write_32(RING(0x0cU), 1U);
	mmio_write_32(RING(0x24U), cna_port_dma_address(job.output));
	mmio_write_32(RING(0x2cU), 1U);
	/* No interrupt. The job is in memory before CAAM hears of it. */
	mmio_setbits_32(RING(0x54U), 1U);
	dsbsy();
	mmio_write_32(RING(0x1cU), 1U);
	if (!shows(RING(0x3cU), UINT32_MAX)) {
		return false;
	}
	/* Its results are read after the count that announces them. */
	dsbsy();
	mmio_write_32(RING(0x34U), 1U);
	return (job.output[0] == job.input) && (job.output[1] == 0U);
}

/* In any other case the blob is a public one, or the one that Linux gets. */
static bool is_private(uint32_t status)
{
	/* HPCOMR lets LPMKCR choose, which names the OTPMK, and LPLR locks it.
	 */
	mmio_setbits_32(SNVS(0x04U), BIT_32(13));
	mmio_clrbits_32(SNVS(0x3cU), 3U);
	mmio_setbits_32(SNVS(0x34U), BIT_32(9));
	/* guard: caam-trusted */
	return ((status & HPSR_HEALTH) == HPSR_TRUSTED) &&
	       ((mmio_read_32(SNVS(0x3cU)) & 3U) == 0U) &&
	       /* CSTA: CAAM too is in the trusted mode. */
	       ((mmio_read_32(CAAM(0xfd4U)) & 0x300U) == 0x200U) &&
	       /* guard: door-still-open */
	       !MX8_PRIBLOB_IS_SHUT();
}

void mx8_caam_derive_key(void)
{
	uint32_t status = mmio_read_32(SNVS(0x14U));

	obstacle = CNA_OBSTACLE_OPEN_PART;
	/* guard: closed-parts-only */
	if ((status & HPSR_CONFIGURATION) == HPSR_CLOSED) {
		obstacle = (is_private(status) && makes_verification_blob())
				   ? CNA_OBSTACLE_NONE
				   : CNA_OBSTACLE_CAAM_FAILED;
	}
}

enum cna_obstacle mx8_caam_take_key(uint32_t *key)
{
	for (size_t i = 0U; i < MX8_SECRET_WORDS; i++) {
		if (key != NULL) {
			key[i] = job.key[i];
		}
		job.key[i] = 0U;
	}
	return obstacle;
}

bool mx8_caam_read_entropy(uint32_t words[MX8_ENTROPY_WORDS])
{
	bool is_valid = false;

	/* A part that fails its health tests gets longer samples. */
	for (uint32_t delay = 3200U; !is_valid && (delay <= 12800U);
	     delay *= 2U) {
		/* This drops the last sample, and the last error. */
		mmio_setbits_32(RTMCTL,
				RTMCTL_PROGRAM | RTMCTL_ACCESS | RTMCTL_ERROR);
		/* RTSDCTL, and the least and the most cycles of a sample. */
		mmio_clrsetbits_32(CAAM(0x610U), 0xffff0000U, delay << 16);
		mmio_write_32(CAAM(0x618U), delay / 4U);
		mmio_write_32(CAAM(0x61cU), BIT_32(20));
		mmio_clrbits_32(RTMCTL, RTMCTL_PROGRAM);
		is_valid = shows(RTMCTL, RTMCTL_VALID | RTMCTL_ERROR) &&
			   ((mmio_read_32(RTMCTL) & RTMCTL_ERROR) == 0U);
	}
	for (size_t i = 0U; is_valid && (i < MX8_ENTROPY_WORDS); i++) {
		words[i] = mmio_read_32(CAAM(0x640U + (4U * i)));
	}
	/* Or CAAM's own generator could not run. */
	mmio_clrbits_32(RTMCTL, RTMCTL_ACCESS);
	return is_valid;
}
