/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Who may reach which peripheral: by world in the CSU, by domain in the RDC.
 * Sources: TF-A's imx8m_csu.h, imx_rdc.h and imx_sec_def.h.
 */

#include <lib/mmio.h>

#include <imx8m_csu.h>
#include <imx_rdc.h>
#include <mx8_platform.h>
#include <mx8_private.h>
#include <platform_def.h>

#define CSL_SLAVES 128U
#define CSL_LOCK   0x100U
#define CSL_MASK   0x1ffU
#define CSL_OPEN   (CSU_SEC_LEVEL_0 | CSL_LOCK)
#define CSL_SECURE (CSU_SEC_LEVEL_4 | CSL_LOCK)

#define CORTEX_M_DOMAIN	 (DID1 | LCK)
#define MAIN_DOMAIN	 (DID0 | LCK)
#define MAIN_DOMAIN_ONLY (D0R | D0W | LCK)

/* NXP's SDK, MIMX8MQ6_cm4.h, and Linux 6.12's imx_rproc.c. */
#define CORTEX_M_RESET (IMX_SRC_BASE + 0xcU)
#define HOLD_IN_RESET  BIT_32(0)

static bool is_secure(uint32_t slave)
{
	for (size_t i = 0U; i < mx8_soc_controller_count; i++) {
		/* guard: controllers-closed */
		if (mx8_soc_controllers[i] == slave) {
			return true;
		}
	}
	/* guard: devices-closed */
	return (slave == CSU_CSL_ENET1) || (slave == CSU_CSL_OCOTP_CTRL) ||
	       (slave == CSU_CSL_SNVS_HP);
}

static uint32_t csl_for(uint32_t slave)
{
	return CSLx_CFG(is_secure(slave) ? CSL_SECURE : CSL_OPEN, slave);
}

void mx8_lock_peripherals(void)
{
	for (uint32_t slave = 0U; slave < CSL_SLAVES; slave += 2U) {
		mmio_write_32(CSLx_REG(slave),
			      csl_for(slave) | csl_for(slave + 1U));
	}
}

static bool reads_secure(uint32_t slave)
{
	return (mmio_read_32(CSLx_REG(slave)) & CSLx_CFG(CSL_MASK, slave)) ==
	       CSLx_CFG(CSL_SECURE, slave);
}

bool mx8_enet_is_locked(void)
{
	return reads_secure(CSU_CSL_ENET1);
}

bool mx8_secrets_are_locked(void)
{
	return reads_secure(CSU_CSL_OCOTP_CTRL) &&
	       reads_secure(CSU_CSL_SNVS_HP);
}

bool mx8_controllers_are_locked(void)
{
	for (size_t i = 0U; i < mx8_soc_controller_count; i++) {
		if (!reads_secure(mx8_soc_controllers[i])) {
			return false;
		}
	}
	return true;
}

void mx8_lock_domains(void)
{
	mmio_setbits_32(CORTEX_M_RESET, HOLD_IN_RESET);
	mmio_write_32(MDAn(MX8_CORTEX_M), CORTEX_M_DOMAIN);
	mmio_write_32(MDAn(RDC_MDA_A53), MAIN_DOMAIN);
	mmio_write_32(MDAn(RDC_MDA_ENET1_TX), MAIN_DOMAIN);
	mmio_write_32(MDAn(RDC_MDA_ENET1_RX), MAIN_DOMAIN);
	mmio_write_32(PDAPn(RDC_PDAP_ENET1), MAIN_DOMAIN_ONLY);
}

bool mx8_domains_are_locked(void)
{
	return ((mmio_read_32(CORTEX_M_RESET) & HOLD_IN_RESET) != 0U) &&
	       (mmio_read_32(MDAn(MX8_CORTEX_M)) == CORTEX_M_DOMAIN) &&
	       (mmio_read_32(PDAPn(RDC_PDAP_ENET1)) == MAIN_DOMAIN_ONLY);
}
