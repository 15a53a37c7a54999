/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The boot loader's calls. docs/smc.md is their manual. */

#ifndef N8M_BOOT_CALLS_H
#define N8M_BOOT_CALLS_H

#include <stdbool.h>
#include <stdint.h>

#include <cna/monitor.h>

#define N8M_BOOT_VERSION  0xc2000110U /* -> x1 version, x2 enum n8m_secret */
#define N8M_BOOT_RPMB_KEY 0xc2000111U /* -> x1 to x4 */
#define N8M_BOOT_COUNT	  0xc2000112U /* x1 count, x2 and x3 the eMMC's CID */
#define N8M_BOOT_CLOSE	  0xc2000113U

#define N8M_BOOT_CALLS_VERSION 1U
#define N8M_BOOT_RESULTS       4U

/* False, with nothing changed, if it is not that call's turn. */
bool n8m_boot_call(uint32_t function, const struct cna_smc_args *args,
		   uint64_t results[N8M_BOOT_RESULTS]);

#endif /* N8M_BOOT_CALLS_H */
