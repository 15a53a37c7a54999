// SPDX-License-Identifier: GPL-2.0+
/*
 * The development key's boot count. That key is public, and an RPMB takes one
 * key for life, so this count is kept in an ordinary sector.
 */

#include <blk.h>
#include <config.h>
#include <memalign.h>
#include <mmc.h>
#include <part.h>
#include <asm/byteorder.h>
#include <linux/build_bug.h>
#include <linux/sizes.h>
#include <linux/string.h>

#include "count.h"

/* The last before the first slot, in version 1 of the layout. */
#define SECTOR (SZ_8M / MMC_MAX_BLOCK_LEN - 1)
#define FORMAT "cna boot count v1"

struct record {
	char format[32];
	__le32 count;
	u8 unused[476];
};

static_assert(sizeof(struct record) == MMC_MAX_BLOCK_LEN);

const char *count_in_sector(u32 *count)
{
	struct blk_desc *emmc = blk_get_dev("mmc", CFG_EMMC_DEVICE);
	ALLOC_CACHE_ALIGN_BUFFER(struct record, record, 1);

	if (!emmc || blk_dread(emmc, SECTOR, 1, record) != 1)
		return "its sector cannot be read";

	if (!memchr_inv(record, 0, sizeof(*record)))
		memcpy(record->format, FORMAT, sizeof(FORMAT));
	if (memcmp(record->format, FORMAT, sizeof(FORMAT)))
		return "its sector holds other data";

	*count = le32_to_cpu(record->count) + 1;
	record->count = cpu_to_le32(*count);
	if (blk_dwrite(emmc, SECTOR, 1, record) != 1)
		return "its sector cannot be written";

	return NULL;
}
