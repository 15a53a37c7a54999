/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#ifndef N8M_PLATFORM_DEF_H
#define N8M_PLATFORM_DEF_H

#include <cna_config.h>

/* The i.MX8MQ's own, which comes later on the include path. */
#include_next <platform_def.h>

/* BL31 and every ring live in the carve-out: OCRAM is too small. */
#undef BL31_BASE
#undef BL31_SIZE
#define BL31_BASE CNA_CFG_SECURE_BASE
#define BL31_SIZE CNA_CFG_SECURE_SIZE

#undef PLATFORM_STACK_SIZE
#define PLATFORM_STACK_SIZE 0x2000

#undef MAX_XLAT_TABLES
#define MAX_XLAT_TABLES 10

/* What is fitted. Higher addresses are aliases of it. */
#define N8M_DRAM_SIZE	   U(0x80000000)
#define N8M_LINUX_RAM_SIZE (BL31_BASE - IMX_DRAM_BASE)

/* Below the carve-out, and aligned to its size as a TZASC region must be. */
#define N8M_STAGING_SIZE U(0x4000000)
#define N8M_STAGING_BASE \
	((BL31_BASE - N8M_STAGING_SIZE) & ~(N8M_STAGING_SIZE - 1UL))

/* Linux 5.10's imx8mq.dtsi. */
#define N8M_ENET_BASE	     U(0x30be0000)
#define N8M_ENET_IRQ	     U(152)
#define N8M_SECURE_TIMER_IRQ U(29)
#define N8M_GPIO1_BASE	     U(0x30200000)
#define N8M_IOMUXC_BASE	     U(0x30330000)
#define N8M_IOMUXC_GPR1	     (IMX_IOMUX_GPR_BASE + U(0x4))

#endif /* N8M_PLATFORM_DEF_H */
