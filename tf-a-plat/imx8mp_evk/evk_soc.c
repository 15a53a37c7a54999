/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Where the i.MX8MP differs from the rest of its family. Sources: TF-A 2.12's
 * imx8mp port and U-Boot 2025.01's imx8m/soc.c. None of it has met the SoC.
 */

#include <common/debug.h>
#include <lib/bakery_lock.h>
#include <lib/mmio.h>
#include <lib/utils_def.h>

#include <gpc.h>
#include <imx_sec_def.h>
#include <mx8_platform.h>
#include <platform_def.h>

#define ANATOP_DIGPROG	      0x800U
#define MISC_CTL_EXTERNAL_32K BIT_32(0)

/* TF-A names these only for the i.MX8MQ, whose numbers around them agree. */
#define CSL_DDRC_SEC  115U
#define CSL_DAP_EXSC  121U
#define CSL_ROMCP_SEC 122U

const uint8_t mx8_soc_controllers[] = {
	CSU_CSL_CSU,   CSU_CSL_TZASC,	CSU_CSL_RDC,
	CSU_CSL_SRC,   CSU_CSL_GPC,	CSU_CSL_System_Counter_CTRL,
	CSU_CSL_ROMCP, CSL_ROMCP_SEC,	CSL_DAP_EXSC,
	CSL_DDRC_SEC,  CSU_CSL_ANA_OSC,
};
const size_t mx8_soc_controller_count = ARRAY_SIZE(mx8_soc_controllers);

/*
 * Linux 5.10's clk-imx8mp.c and clk-pll14xx.c. The low 12 bits have the
 * reference, the bypass, the reset and the whole rate's output, and bit 28
 * another bypass. 266 MHz has bits 15 and 14, and 125 and 100 MHz 25 to 22.
 */
const struct mx8_pll_bits mx8_soc_plls[MX8_PLL_REGISTERS] = {
	{ 0x094U, 0x1000cfffU }, { 0x098U, UINT32_MAX }, { 0x09cU, UINT32_MAX },
	{ 0x104U, 0x13c00fffU }, { 0x108U, UINT32_MAX }, { 0x10cU, UINT32_MAX },
};

uint32_t mx8_soc_revision(void)
{
	return mmio_read_32(IMX_ANAMIX_BASE + ANATOP_DIGPROG);
}

/* imx_gpc_init() starts with the same write. */
static bool has_gpc(void)
{
	mmio_write_32(IMX_GPC_BASE + IMR1_CORE0_A53, UINT32_MAX);
	return mmio_read_32(IMX_GPC_BASE + IMR1_CORE0_A53) != 0U;
}

void mx8_soc_power_up(void)
{
	mmio_write_32(IMX_ANAMIX_BASE + ANAMIX_MISC_CTL, MISC_CTL_EXTERNAL_32K);
	/* QEMU has none, and TF-A would wait for ever for the USB domains. */
	if (has_gpc()) {
		imx_gpc_init();
	} else {
		NOTICE("CNA: there is no GPC, so no other core can start\n");
	}
}
