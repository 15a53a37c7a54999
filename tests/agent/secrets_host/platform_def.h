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

#define MIN(a, b) (((a) < (b)) ? (a) : (b))

#define IMX_DRAM_BASE	 0x40000000U
#define MX8_STAGING_BASE 0xb8000000UL
#define MX8_STAGING_SIZE 0x4000000U
#define BL31_BASE	 0xbf800000U

#endif /* PLATFORM_DEF_H */
