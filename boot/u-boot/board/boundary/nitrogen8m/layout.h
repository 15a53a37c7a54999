/* SPDX-License-Identifier: GPL-2.0+ */
/* Version 2 of the eMMC's layout: docs/reference/memory-map.md in CNA. */

#ifndef __NITROGEN8M_LAYOUT_H
#define __NITROGEN8M_LAYOUT_H

#include <linux/sizes.h>

#include "monitor.h"

#include <cna/firmware.h>

#define SECTOR_SIZE 512

/* Each has a record and two slots. */
enum kind {
	KIND_LINUX,
	KIND_FIRMWARE,
	KINDS,
};

#define SLOT_SIZE	  CNA_IMAGE_MAX
#define SLOT_SECTOR(slot) ((SZ_8M + (slot)*SLOT_SIZE) / SECTOR_SIZE)

/* Between the GPT and the first partition. */
#define FIRMWARE_SECTOR(slot)                                                  \
	((SZ_512K + (slot)*CNA_FIRMWARE_MAX) / SECTOR_SIZE)

/* In the boot partition. */
#define RECOVERY_SECTOR 0x300
#define RECOVERY_SIZE	(SZ_4M - RECOVERY_SECTOR * SECTOR_SIZE)

/* No two of these blocks share a sector, which a power cut could tear. */
#define COUNT_RPMB_BLOCK	      0
#define RECORD_RPMB_BLOCK(kind, copy) (2 + 4 * (kind) + 2 * (copy))

/* In their place with the development key, and 8 KiB apart for that reason. */
#define COUNT_SECTOR (SLOT_SECTOR(0) - 1)
#define RECORD_SECTOR(kind, copy)                                              \
	(SLOT_SECTOR(0) - 32 * (1 + (kind)) + 16 * (copy))

#endif
