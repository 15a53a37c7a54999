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
#include <common/debug.h>
#include <drivers/delay_timer.h>
#include <lib/mmio.h>

#include <cna/port.h>
#include <mx8_secrets.h>
#include <platform_def.h>

#define SNVS(offset) (IMX_SNVS_BASE + (offset))
#define CAAM(offset) (IMX_CAAM_BASE + (offset))
/* HAB keeps the first ring, so this is the third. */
#define RING(offset) CAAM(0x3000U + (offset))

/* SNVS's configuration; its state, and any fault of the master key. */
#define IS_CLOSED(hpsr)	 (((hpsr)&0x00007000U) == 0x00003000U)
#define IS_TRUSTED(hpsr) (((hpsr)&0x09ff0f00U) == 0x00000d00U)

#define RTMCTL	     CAAM(0x600U)
#define TRNG_ACC     BIT_32(5)
#define TRNG_VALID   BIT_32(10)
#define TRNG_ERROR   BIT_32(12)
#define TRNG_PROGRAM BIT_32(16)

/* Uncached, since CAAM's DMA is not coherent. Each ring has one place. */
static volatile struct {
	uint32_t descriptor[4];
	uint32_t output[2]; /* the descriptor's address, and the status */
	uint32_t input;
} job __aligned(8) CNA_UNCACHED;
uint32_t mx8_caam_key[MX8_SECRET_WORDS] __aligned(16) CNA_UNCACHED;

/* The longest sample takes a quarter of a second, at 133 MHz. */
static uint32_t await(uintptr_t reg, uint32_t bits)
{
	uint64_t end = timeout_init_us(500000U);

	while (!timeout_elapsed(end) && ((mmio_read_32(reg) & bits) == 0U)) {
	}
	return mmio_read_32(reg) & bits;
}

static bool makes_blob(void)
{
	/* The header; 32 bytes out, to this address; a verification blob. */
	job.descriptor[0] = 0xb0800004U;
	job.descriptor[1] = 0xf8000020U;
	job.descriptor[2] = cna_port_dma_address(mx8_caam_key);
	job.descriptor[3] = 0x870d0002U;
	job.input = cna_port_dma_address(job.descriptor);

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
	/* Takes as many results as there are, which after a timeout is none. */
	mmio_write_32(RING(0x34U), await(RING(0x3cU), UINT32_MAX));
	/* A result is read after the count that announces it. */
	dsbsy();
	return (job.output[0] == job.input) && (job.output[1] == 0U);
}

enum cna_obstacle mx8_caam_derive_key(void)
{
	uint32_t hpsr = mmio_read_32(SNVS(0x14U));
	bool is_private;

	/* Every open part gives the same, public key. */
	/* guard: closed-parts-only */
	if (!IS_CLOSED(hpsr)) {
		return CNA_OBSTACLE_OPEN_PART;
	}
	/* HPCOMR lets LPMKCR choose the OTPMK, and LPLR locks that. */
	mmio_setbits_32(SNVS(0x04U), BIT_32(13));
	mmio_clrbits_32(SNVS(0x3cU), 3U);
	mmio_setbits_32(SNVS(0x34U), BIT_32(9));
	/* CSTA has CAAM's own mode. Only the trusted one has private blobs. */
	/* guard: caam-trusted */
	is_private = IS_TRUSTED(hpsr) &&
		     ((mmio_read_32(SNVS(0x3cU)) & 3U) == 0U) &&
		     ((mmio_read_32(CAAM(0xfd4U)) & 0x300U) == 0x200U);
	/* Behind a shut door, the blob is the one that Linux would get. */
	/* guard: door-still-open */
	if (!is_private || (MX8_PRIBLOB() == MX8_PRIBLOB_SHUT)) {
		return CNA_OBSTACLE_CAAM_FAILED;
	}
	return makes_blob() ? CNA_OBSTACLE_NONE : CNA_OBSTACLE_CAAM_FAILED;
}

bool mx8_caam_read_entropy(uint32_t words[MX8_ENTROPY_WORDS])
{
	bool valid = false;

	/* A part that fails its health tests gets longer samples. */
	for (uint32_t delay = 3200U; !valid && (delay <= 12800U); delay *= 2U) {
		/* This drops the last sample, and the last error. */
		mmio_setbits_32(RTMCTL, TRNG_PROGRAM | TRNG_ACC | TRNG_ERROR);
		/* RTSDCTL, and the least and the most cycles of a sample. */
		mmio_clrsetbits_32(CAAM(0x610U), 0xffff0000U, delay << 16);
		mmio_write_32(CAAM(0x618U), delay / 4U);
		mmio_write_32(CAAM(0x61cU), BIT_32(20));
		mmio_clrbits_32(RTMCTL, TRNG_PROGRAM);
		valid = await(RTMCTL, TRNG_VALID | TRNG_ERROR) == TRNG_VALID;
	}
	for (size_t i = 0U; valid && (i < MX8_ENTROPY_WORDS); i++) {
		words[i] = mmio_read_32(CAAM(0x640U + (4U * i)));
	}
	/* Or CAAM's own generator could not run. */
	mmio_clrbits_32(RTMCTL, TRNG_ACC);
	NOTICE("CNA: the seeds have %sentropy\n", valid ? "CAAM's " : "NO ");
	return valid;
}
