// SPDX-License-Identifier: GPL-2.0+
/* The boot count, which keeps the monitor's seeds from repeating. */

#include <memalign.h>
#include <mmc.h>
#include <stdio.h>
#include <asm/byteorder.h>
#include <linux/build_bug.h>
#include <linux/string.h>

#include "count.h"
#include "emmc.h"
#include "layout.h"
#include "rpmb.h"

#define FORMAT "cna boot count v1"

struct count_sector {
	char format[32];
	__le32 count;
	u8 unused[476];
};

static_assert(sizeof(struct count_sector) == SECTOR_SIZE);

/* The RPMB's write counter, which the card lets nobody lower, key or no key. */
static const char *count_in_rpmb(struct mmc *emmc, u32 *count)
{
	/* Written only to move the counter. Nothing reads it. */
	const char block[RPMB_BLOCK_SIZE] = FORMAT;
	u8 key[RPMB_KEY_SIZE];
	const char *failure;
	uint attempt = 0;

	if (!monitor_get_rpmb_key(key))
		return "the monitor withholds the RPMB's key";

	do {
		failure = rpmb_open(emmc, key);
		if (!failure)
			failure = rpmb_write(COUNT_RPMB_BLOCK, block, count);
	} while (failure && emmc_try_again(++attempt));

	return failure;
}

/* The development key is public, and an RPMB takes one key for life. */
static const char *count_in_sector(bool reclaim, u32 *count)
{
	ALLOC_CACHE_ALIGN_BUFFER(struct count_sector, sector, 1);

	if (emmc_read(COUNT_SECTOR, 1, sector))
		return "its sector cannot be read";

	if (reclaim && memcmp(sector->format, FORMAT, sizeof(FORMAT)))
		memset(sector, 0, sizeof(*sector));
	if (!memchr_inv(sector, 0, sizeof(*sector)))
		memcpy(sector->format, FORMAT, sizeof(FORMAT));
	if (memcmp(sector->format, FORMAT, sizeof(FORMAT)))
		return "its sector holds other data";

	*count = le32_to_cpu(sector->count) + 1;
	sector->count = cpu_to_le32(*count);
	if (emmc_write(COUNT_SECTOR, 1, sector))
		return "its sector cannot be written";

	return NULL;
}

static const char *hand_over_count(enum cna_secret secret, bool reclaim)
{
	struct mmc *emmc = emmc_get();
	const char *failure;
	u32 count;

	if (!emmc)
		return "no eMMC";
	if (secret == CNA_SECRET_FUSED)
		failure = count_in_rpmb(emmc, &count);
	else
		failure = count_in_sector(reclaim, &count);
	if (failure)
		return failure;

	/* Another card counts from zero again, so the card is named too. */
	if (!monitor_give_count(count, emmc->cid))
		return "the monitor refuses it";

	printf("CNA: boot count %u\n", count);

	return NULL;
}

const char *count_boot(enum cna_secret secret, bool reclaim)
{
	const char *failure;

	if (secret == CNA_SECRET_NONE)
		return "the monitor has no secret";

	failure = hand_over_count(secret, reclaim);
	if (failure)
		printf("CNA: no boot count: %s\n", failure);

	return failure;
}
