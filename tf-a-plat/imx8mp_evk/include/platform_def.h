/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#ifndef EVK_PLATFORM_DEF_H
#define EVK_PLATFORM_DEF_H

/* The i.MX8MP's own, which comes later on the include path. */
#include_next <platform_def.h>

#include <mx8_def.h>

/* Linux 5.10's imx8mp.dtsi. */
#define IMX_OCOTP_BASE U(0x30350000)
/* Its soc-imx8m.c. */
#define MX8_FUSE_UID   2U

#define MX8_CORTEX_M	  RDC_MDA_M7
#define MX8_CORTEX_M_NAME "M7"
/* Those that TF-A 2.12's imx8mp port names: 1 to 33, less 5 and 7. */
#define MX8_DMA_MASTERS                               \
	{                                             \
		0x55551154U, 0x55555555U, 0x00000005U \
	}

#endif /* EVK_PLATFORM_DEF_H */
