/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#ifndef N8M_PLATFORM_DEF_H
#define N8M_PLATFORM_DEF_H

/* The i.MX8MQ's own, which comes later on the include path. */
#include_next <platform_def.h>

#include <mx8_def.h>

#define MX8_FUSE_UID	  CNA_FUSE_UID
#define MX8_CORTEX_M	  RDC_MDA_M4
#define MX8_CORTEX_M_NAME "M4"
/* NXP's imx-atf, imx_4.14.98_2.3.0, imx_csu.h: 0 to 16, which is CAAM. */
#define MX8_DMA_MASTERS                  \
	{                                \
		0x55555555U, 0x00000001U \
	}

#endif /* N8M_PLATFORM_DEF_H */
