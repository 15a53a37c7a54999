/* SPDX-License-Identifier: GPL-2.0+ */
/* Version 1 of the eMMC's layout: docs/reference/memory-map.md in CNA. */

#ifndef __NITROGEN8M_LAYOUT_H
#define __NITROGEN8M_LAYOUT_H

#include <linux/sizes.h>

#include "monitor.h"

#define SECTOR_SIZE 512

#define SLOT_SIZE	  CNA_IMAGE_MAX
#define SLOT_SECTOR(slot) ((SZ_8M + (slot)*SLOT_SIZE) / SECTOR_SIZE)

/* No two of these blocks share a sector, which a power cut could tear. */
#define COUNT_RPMB_BLOCK	0
#define RECORD_RPMB_BLOCK(copy) (2 + 2 * (copy))

/* In their place with the development key, and 8 KiB apart for that reason. */
#define COUNT_SECTOR	    (SLOT_SECTOR(0) - 1)
#define RECORD_SECTOR(copy) (SLOT_SECTOR(0) - 32 + 16 * (copy))

#endif
