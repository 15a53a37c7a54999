/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * The SiP calls: CNA's, and the two of NXP's that only report versions. The
 * others can start the M4, park cores, or pass pointers to the boot ROM.
 */

#include <common/runtime_svc.h>
#include <lib/mmio.h>

#include <imx_sip_svc.h>
#include <n8m_boot_calls.h>
#include <n8m_private.h>
#include <platform_def.h>

/* U-Boot 2025.01's get_cpu_rev(), in arch/arm/mach-imx/imx8m/soc.c. */
#define ANATOP_DIGPROG 0x6cU
#define ROM_VERSION_A0 0x800U
#define ROM_VERSION_B0 0x83cU
#define OCOTP_B1_MARK  0x40U
#define B1_MARK	       0xff0055aaU
#define REVISION_MASK  0xffU
#define REVISION_A0    0x10U
#define REVISION_B1    0x21U
#define REVISION_B2    0x22U

static uint32_t soc_revision;

static uint32_t read_rom(uintptr_t offset)
{
	/* Hides from the compiler that the ROM is at address 0. */
	volatile uintptr_t rom = IMX_ROM_BASE;

	return mmio_read_8(rom + offset);
}

void n8m_read_soc_revision(void)
{
	uint32_t revision = read_rom(ROM_VERSION_B0);

	if (read_rom(ROM_VERSION_A0) == REVISION_A0) {
		revision = REVISION_A0;
	} else if ((mmio_read_32(IMX_OCOTP_BASE + OCOTP_B1_MARK) == B1_MARK) &&
		   (revision != REVISION_B2)) {
		revision = REVISION_B1;
	}
	soc_revision = mmio_read_32(IMX_ANAMIX_BASE + ANATOP_DIGPROG);
	soc_revision = (soc_revision & ~REVISION_MASK) | revision;
}

static uintptr_t monitor_call(uint32_t smc_fid, const struct cna_smc_args *args,
			      void *handle)
{
	uint64_t value;
	int64_t result = cna_smc(smc_fid, args, &value);

	SMC_RET2(handle, (u_register_t)result, value);
}

/* Once closed, the monitor refuses and counts it like any unknown call. */
static uintptr_t boot_call(uint32_t smc_fid, const struct cna_smc_args *args,
			   void *handle)
{
	uint64_t results[N8M_BOOT_RESULTS] = { 0U };
	int64_t result = n8m_boot_call(smc_fid, args, results);

	if (result == CNA_E_NOT_SUPPORTED) {
		return monitor_call(smc_fid, args, handle);
	}
	SMC_RET5(handle, (u_register_t)result, results[0], results[1],
		 results[2], results[3]);
}

static uintptr_t n8m_sip_handler(uint32_t smc_fid, u_register_t x1,
				 u_register_t x2, u_register_t x3,
				 u_register_t x4, void *cookie, void *handle,
				 u_register_t flags)
{
	const struct cna_smc_args args = { x1, x2, x3, x4 };

	switch (smc_fid) {
	case IMX_SIP_BUILDINFO:
		SMC_RET1(handle,
			 imx_buildinfo_handler(smc_fid, x1, x2, x3, x4));
	case IMX_SIP_GET_SOC_INFO:
		SMC_RET1(handle, soc_revision);
	case N8M_BOOT_VERSION ... N8M_BOOT_FETCH:
		return boot_call(smc_fid, &args, handle);
	default:
		return monitor_call(smc_fid, &args, handle);
	}
}

DECLARE_RT_SVC(n8m_sip, OEN_SIP_START, OEN_SIP_END, SMC_TYPE_FAST, NULL,
	       n8m_sip_handler);
