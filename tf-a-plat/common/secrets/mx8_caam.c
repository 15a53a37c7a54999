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

#include <string.h>

#include <arch_helpers.h>
#include <common/debug.h>
#include <drivers/delay_timer.h>
#include <lib/mmio.h>

#include <cna/port.h>
#include <imx8m_caam.h>
#include <mx8_secrets.h>
#include <platform_def.h>

#define SNVS_HPCOMR   (IMX_SNVS_BASE + 0x04U)
#define HPCOMR_MKS_EN BIT_32(13)
#define SNVS_HPSR     (IMX_SNVS_BASE + 0x14U)
#define HPSR_CONFIG   GENMASK_32(14, 12)
#define HPSR_OPEN     (1U << 12)
/* Closed, in the trusted state, and with no fault of the master key. */
#define HPSR_HEALTH   (BIT_32(27) | GENMASK_32(24, 16) | GENMASK_32(14, 8))
#define HPSR_TRUSTED  ((3U << 12) | (13U << 8))

#define CAAM_CSTA    (IMX_CAAM_BASE + 0xfd4U)
#define CSTA_MODE    GENMASK_32(9, 8)
#define CSTA_TRUSTED (2U << 8)

/* HAB keeps the first ring, so these are the third's. */
#define JR_DID_LS      (CAAM_JR2MID + 4U)
#define DID_OWNER      (1U | (1U << 19))	 /* PRIM_DID and PRIM_ICID */
#define DID_SECURE     (BIT_32(4) | BIT_32(15))	 /* PRIM_TZ and TZ_OWN */
#define DID_LOCKED     (BIT_32(16) | BIT_32(31)) /* AMTD and LDID */
#define JR_IN_ADDRESS  (IMX_CAAM_BASE + 0x3004U)
#define JR_IN_SIZE     (IMX_CAAM_BASE + 0x300cU)
#define JR_IN_ADDED    (IMX_CAAM_BASE + 0x301cU)
#define JR_OUT_ADDRESS (IMX_CAAM_BASE + 0x3024U)
#define JR_OUT_SIZE    (IMX_CAAM_BASE + 0x302cU)
#define JR_OUT_USED    (IMX_CAAM_BASE + 0x303cU)

#define RTMCTL		 (IMX_CAAM_BASE + 0x600U)
#define TRNG_SAMPLE_MODE GENMASK_32(1, 0)
#define TRNG_SAMPLE_RAW	 1U
#define TRNG_ACC	 BIT_32(5)
#define TRNG_VALID	 BIT_32(10)
#define TRNG_ERROR	 BIT_32(12)
#define TRNG_PROGRAM	 BIT_32(16)
#define RTSDCTL		 (IMX_CAAM_BASE + 0x610U) /* the delay is its top half */
#define RTFRQMIN	 (IMX_CAAM_BASE + 0x618U)
#define RTFRQMAX	 (IMX_CAAM_BASE + 0x61cU)
#define FRQMAX_DISABLE	 BIT_32(20)
#define RTENT(n)	 (IMX_CAAM_BASE + 0x640U + (4U * (n)))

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
	static const uint32_t unwritten[MX8_SECRET_WORDS];

	/* The header; 32 bytes out, to this address; a verification blob. */
	job.descriptor[0] = 0xb0800004U;
	job.descriptor[1] = 0xf8000020U;
	job.descriptor[2] = cna_port_dma_address(mx8_caam_key);
	job.descriptor[3] = 0x870d0002U;
	job.input = cna_port_dma_address(job.descriptor);

	mmio_write_32(JR_DID_LS, 0U);
	mmio_write_32(CAAM_JR2MID, DID_OWNER | DID_SECURE | DID_LOCKED);
	/* The addresses' high words are 0 from reset. */
	mmio_write_32(JR_IN_ADDRESS, cna_port_dma_address(&job.input));
	mmio_write_32(JR_IN_SIZE, 1U);
	mmio_write_32(JR_OUT_ADDRESS, cna_port_dma_address(job.output));
	mmio_write_32(JR_OUT_SIZE, 1U);
	/* The job is in memory before CAAM hears of it. */
	dsbsy();
	mmio_write_32(JR_IN_ADDED, 1U);
	/* The ring has no later job, and nobody enables its interrupt. */
	(void)await(JR_OUT_USED, UINT32_MAX);
	/* A result is read after the count that announces it. */
	dsbsy();
	/* A dropped write would give the RPMB a public key for life. */
	return (job.output[0] == job.input) && (job.output[1] == 0U) &&
	       /* guard: blob-written */
	       (memcmp(mx8_caam_key, unwritten, sizeof(unwritten)) != 0);
}

enum cna_obstacle mx8_caam_derive_key(void)
{
	uint32_t hpsr = mmio_read_32(SNVS_HPSR);
	bool is_private;

	/* An open part's key is public. Any other part may have had a store. */
	/* guard: closed-parts-only */
	if ((hpsr & HPSR_CONFIG) == HPSR_OPEN) {
		return CNA_OBSTACLE_OPEN_PART;
	}
	/* The master key is then the OTPMK, whatever LPMKCR has chosen. */
	mmio_clrbits_32(SNVS_HPCOMR, HPCOMR_MKS_EN);
	/* Only CAAM's trusted mode has private blobs. */
	/* guard: caam-trusted */
	is_private = ((hpsr & HPSR_HEALTH) == HPSR_TRUSTED) &&
		     ((mmio_read_32(SNVS_HPCOMR) & HPCOMR_MKS_EN) == 0U) &&
		     ((mmio_read_32(CAAM_CSTA) & CSTA_MODE) == CSTA_TRUSTED);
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
		mmio_clrsetbits_32(RTSDCTL, GENMASK_32(31, 16), delay << 16);
		mmio_write_32(RTFRQMIN, delay / 4U);
		mmio_write_32(RTFRQMAX, FRQMAX_DISABLE);
		mmio_clrsetbits_32(RTMCTL, TRNG_PROGRAM | TRNG_SAMPLE_MODE,
				   TRNG_SAMPLE_RAW);
		valid = await(RTMCTL, TRNG_VALID | TRNG_ERROR) == TRNG_VALID;
	}
	for (size_t i = 0U; valid && (i < MX8_ENTROPY_WORDS); i++) {
		words[i] = mmio_read_32(RTENT(i));
	}
	/* Or CAAM's own generator could not run. */
	mmio_clrbits_32(RTMCTL, TRNG_ACC);
	NOTICE("CNA: the seeds have %sentropy\n", valid ? "CAAM's " : "NO ");
	return valid;
}
