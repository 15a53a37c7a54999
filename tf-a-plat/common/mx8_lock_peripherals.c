/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Who may reach which peripheral: by world in the CSU, by domain in the RDC.
 * Sources: TF-A's imx8m_csu.h, imx_rdc.h and imx_sec_def.h.
 */

#include <arch_helpers.h>
#include <lib/mmio.h>

#include <cna/manifest.h>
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

#define CSL_NORMAL_READS (CSU_SEC_LEVEL_2 | CSL_LOCK)
/* TF-A's ports differ on its name. */
#define SLAVE_ANATOP	 22U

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
	if ((slave == CSU_CSL_IOMUXC) || (slave == CSU_CSL_IOMUXC_GPR)) {
		/* guard: pads-closed */
		return cna_manifest_number("lockdown.pads") != 0U;
	}
	if (slave == CSU_CSL_WDOG1) {
		/* guard: watchdog-closed */
		return cna_manifest_number("lockdown.watchdog_seconds") != 0U;
	}
	if (slave == CSU_CSL_CAAM) {
		/* guard: caam-closed */
		return cna_manifest_number("lockdown.caam") != 0U;
	}
	/* guard: devices-closed */
	return (slave == CSU_CSL_ENET1) || (slave == CSU_CSL_OCOTP_CTRL) ||
	       (slave == CSU_CSL_SNVS_HP);
}

static uint32_t csl_for(uint32_t slave)
{
	uint32_t level = is_secure(slave) ? CSL_SECURE : CSL_OPEN;

	/* Not locked yet, for mx8_close_anatop(). */
	return CSLx_CFG((slave == SLAVE_ANATOP) ? CSU_SEC_LEVEL_0 : level,
			slave);
}

void mx8_lock_peripherals(void)
{
	for (uint32_t slave = 0U; slave < CSL_SLAVES; slave += 2U) {
		mmio_write_32(CSLx_REG(slave),
			      csl_for(slave) | csl_for(slave + 1U));
	}
}

/* Linux's clock driver goes on reading it. */
void mx8_close_anatop(void)
{
	mmio_clrsetbits_32(CSLx_REG(SLAVE_ANATOP),
			   CSLx_CFG(CSL_MASK, SLAVE_ANATOP),
			   CSLx_CFG(CSL_NORMAL_READS, SLAVE_ANATOP));
	dsbsy();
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

/* CAAM has two locks: the sources disagree on what each keeps from Linux. */
bool mx8_secrets_are_locked(void)
{
	/* guard: door-checked */
	bool caam_is_shut = reads_secure(CSU_CSL_CAAM) &&
			    (MX8_PRIBLOB() == MX8_PRIBLOB_SHUT);

	return reads_secure(CSU_CSL_OCOTP_CTRL) &&
	       reads_secure(CSU_CSL_SNVS_HP) &&
	       (caam_is_shut || !is_secure(CSU_CSL_CAAM));
}

bool mx8_pads_are_locked(void)
{
	return reads_secure(CSU_CSL_IOMUXC) && reads_secure(CSU_CSL_IOMUXC_GPR);
}

bool mx8_watchdog_is_locked(void)
{
	return reads_secure(CSU_CSL_WDOG1);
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
