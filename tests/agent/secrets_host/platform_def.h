/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#ifndef PLATFORM_DEF_H
#define PLATFORM_DEF_H

#include <stdint.h>

/* The test fills these registers in. */
__attribute__((weak)) uint32_t ocotp[0x800];
#define IMX_OCOTP_BASE ((uintptr_t)ocotp)
#define MX8_FUSE_UID   1U

__attribute__((weak)) uint32_t snvs[0x40], watchdog[2];
#define IMX_SNVS_BASE ((uintptr_t)snvs)
#define IMX_WDOG_BASE ((uintptr_t)watchdog)

#define BIT_32(n)	   (1U << (n))
#define SNVS_LPCR	   0x38U
#define SNVS_LPCR_SRTC_ENV BIT_32(0)
#define WDOG_WSR	   2U
#define WDOG_WCR_WDBG	   BIT_32(1)
#define WDOG_WCR_WDE	   BIT_32(2)
#define WDOG_WCR_WDT	   BIT_32(3)
#define WDOG_WCR_SRS	   BIT_32(4)
#define WDOG_WCR_WDA	   BIT_32(5)
#define WDOG_WCR_SRE	   BIT_32(6)
#define MX8_SNVS_GATE	   71U
#define MX8_WDOG_GATE	   83U

#define IMX_DRAM_BASE	 0x40000000U
#define MX8_STAGING_BASE 0xb8000000UL
#define MX8_STAGING_SIZE 0x4000000U
#define BL31_BASE	 0xbf800000U

#endif /* PLATFORM_DEF_H */
