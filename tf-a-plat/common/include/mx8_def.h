/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* For each platform_def.h to include, after that of TF-A's port of its SoC. */

#ifndef MX8_DEF_H
#define MX8_DEF_H

#include <lib/utils_def.h>

/* BL31 and every ring live in the carve-out: OCRAM is too small. */
#undef BL31_BASE
#undef BL31_SIZE
#undef BL31_LIMIT
#define BL31_LIMIT 0xc0000000 /* the end of DRAM */
#define BL31_SIZE  (CNA_SECURE_MIB * 0x100000)
#define BL31_BASE  (BL31_LIMIT - BL31_SIZE)

#undef IMX_BOOT_UART_BASE
#define IMX_BOOT_UART_BASE MX8_CONSOLE

#undef PLATFORM_STACK_SIZE
#define PLATFORM_STACK_SIZE 0x2000

#undef MAX_XLAT_TABLES
#undef MAX_MMAP_REGIONS
#define MAX_XLAT_TABLES	 10
#define MAX_MMAP_REGIONS 14

/* What is used. Higher addresses, which may be aliases of it, are closed. */
#undef IMX_DRAM_BASE
#define IMX_DRAM_BASE	   U(0x40000000)
#define MX8_DRAM_SIZE	   U(0x80000000)
#define MX8_LINUX_RAM_SIZE (BL31_BASE - IMX_DRAM_BASE)

/* Below the carve-out, and aligned to its size as a TZASC region must be. */
#define MX8_STAGING_SIZE U(0x4000000)
#define MX8_STAGING_BASE \
	((BL31_BASE - MX8_STAGING_SIZE) & ~(MX8_STAGING_SIZE - 1UL))

/* Linux 5.10's imx8mq.dtsi and imx8mp.dtsi. */
#define MX8_ENET_BASE	     U(0x30be0000)
#define MX8_ENET_IRQ	     U(152)
#define MX8_SECURE_TIMER_IRQ U(29)
#define MX8_IOMUXC_BASE	     U(0x30330000)
#define MX8_IOMUXC_GPR1	     (IMX_IOMUX_GPR_BASE + U(0x4))

/* With both bits set, CAAM makes other blobs: U-Boot 2025.01's priblob.c. */
#define MX8_CAAM_SCFGR	 (IMX_CAAM_BASE + U(0xc))
#define MX8_PRIBLOB_SHUT 3U
#define MX8_PRIBLOB()	 (mmio_read_32(MX8_CAAM_SCFGR) & MX8_PRIBLOB_SHUT)

#define MX8_CCM_GATE(n) (IMX_CCM_BASE + 0x4000U + 0x10U * (n))
#define MX8_SNVS_GATE	MX8_CCM_GATE(71U)
#define MX8_WDOG_GATE	MX8_CCM_GATE(83U)
#define MX8_GATE_OFF	0U
#define MX8_GATE_ON	3U

#define MX8_CCM_ROOT(n)	    (IMX_CCM_BASE + 0x8000U + 0x80U * (n))
#define MX8_ROOT_ENET_AXI   17U /* source 1 is 266 MHz */
#define MX8_ROOT_ENET_REF   83U /* 125 MHz */
#define MX8_ROOT_ENET_TIMER 84U /* 100 MHz */

#endif /* MX8_DEF_H */
