/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Where the i.MX8MQ differs from the rest of its family. */

#include <lib/bakery_lock.h>
#include <lib/mmio.h>
#include <lib/utils_def.h>

#include <gpc.h>
#include <imx_sec_def.h>
#include <mx8_platform.h>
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

/* Linux 5.10's drivers/soc/imx/gpcv2.c. */
#define GPC_USB_DOMAINS (BIT_32(2) | BIT_32(3))

const uint8_t mx8_soc_controllers[] = {
	CSU_CSL_CSU,
	CSU_CSL_TZASC,
	CSU_CSL_RDC,		 /* could cut ENET off from its rings */
	CSU_CSL_SRC,		 /* starts a core at EL3, at any address */
	CSU_CSL_GPC,		 /* powers down a core that holds the lock */
	CSU_CSL_SysCounter_CTRL, /* stops the tick */
	CSU_CSL_ROMCP,		 /* patches the ROM that starts a core */
	CSU_CSL_ROMCP_SEC,
	CSU_CSL_DAP_EXSC, /* a debugger could halt a core, and run it at EL3 */
	CSU_CSL_DDRC_SEC, /* remaps DRAM behind the TZASC */
	CSU_CSL_ANA_OSC,  /* divides the oscillator behind every PLL */
	CSU_CSL_IOMUXC_GPR, /* stops ENET, or takes its clock */
};
const size_t mx8_soc_controller_count = ARRAY_SIZE(mx8_soc_controllers);

/*
 * U-Boot 2025.01's clock_imx8mq.h. The low byte has the power, the bypasses and
 * the reference. Each output has two bits: the whole rate's are 25 and 24, a
 * third's 21 and 20, and an eighth's and a tenth's 13 to 10.
 */
const struct mx8_pll_bits mx8_soc_plls[MX8_PLL_REGISTERS] = {
	{ 0x30U, 0x033000ffU }, { 0x34U, UINT32_MAX }, { 0x38U, UINT32_MAX },
	{ 0x3cU, 0x03003cffU }, { 0x40U, UINT32_MAX }, { 0x44U, UINT32_MAX },
};

static uint32_t read_rom(uintptr_t offset)
{
	/* Hides from the compiler that the ROM is at address 0. */
	volatile uintptr_t rom = IMX_ROM_BASE;

	return mmio_read_8(rom + offset);
}

uint32_t mx8_soc_revision(void)
{
	uint32_t revision = read_rom(ROM_VERSION_B0);

	if (read_rom(ROM_VERSION_A0) == REVISION_A0) {
		revision = REVISION_A0;
	} else if ((mmio_read_32(IMX_OCOTP_BASE + OCOTP_B1_MARK) == B1_MARK) &&
		   (revision != REVISION_B2)) {
		revision = REVISION_B1;
	}
	return (mmio_read_32(IMX_ANAMIX_BASE + ANATOP_DIGPROG) &
		~REVISION_MASK) |
	       revision;
}

void mx8_soc_power_up(void)
{
	imx_gpc_init();
	mmio_setbits_32(IMX_GPC_BASE + PU_PGC_UP_TRG, GPC_USB_DOMAINS);
}
