// SPDX-License-Identifier: GPL-2.0+
/* The slots, at their fixed places: Linux can write the partition table. */

#include <linux/kernel.h>
#include <linux/libfdt.h>
#include <linux/string.h>
#include <u-boot/sha256.h>

#include "emmc.h"
#include "update_slot.h"

#define sectors(size) DIV_ROUND_UP(size, SECTOR_SIZE)

static u32 first_sector(enum kind kind, uint slot)
{
	return kind == KIND_LINUX ? SLOT_SECTOR(slot) : FIRMWARE_SECTOR(slot);
}

void slot_identify(u32 size, struct identity *image)
{
	image->size = size;
	sha256_csum_wd(FIT_BUFFER, size, image->sha256, CHUNKSZ_SHA256);
}

static bool read_bytes(u32 sector, u32 size, struct result *why)
{
	if (emmc_read(sector, sectors(size), FIT_BUFFER))
		return result_set(why, CNA_CODE_STORAGE_FAILED,
				  "it cannot be read");

	return true;
}

bool slot_read(enum kind kind, uint slot, const struct identity *image,
	       struct result *why)
{
	struct identity found;
	uint attempt = 0;

	/* emmc_read() repeats only the reads that are seen to fail. */
	do {
		if (!read_bytes(first_sector(kind, slot), image->size, why))
			return false;
		slot_identify(image->size, &found);
		/* guard: slot-digest */
		if (!memcmp(found.sha256, image->sha256, sizeof(found.sha256)))
			return true;
	} while (emmc_try_again(++attempt));

	return result_set(why, CNA_CODE_SLOT_DAMAGED,
			  "it does not hold the image that was installed");
}

bool slot_read_unbound(uint slot, struct identity *image, struct result *why)
{
	u32 size = SECTOR_SIZE;

	if (!read_bytes(SLOT_SECTOR(slot), size, why))
		return false;
	/* If not, fit_check() has enough to say what is wrong. */
	if (fdt_magic(FIT_BUFFER) == FDT_MAGIC &&
	    fdt_totalsize(FIT_BUFFER) <= SLOT_SIZE)
		size = max(size, fdt_totalsize(FIT_BUFFER));
	if (!read_bytes(SLOT_SECTOR(slot), size, why))
		return false;

	slot_identify(size, image);

	return true;
}

bool slot_write(enum kind kind, uint slot, const struct identity *image,
		struct result *why)
{
	u32 count = sectors(image->size);

	/* Linux can read the rest of the last sector. */
	memset(FIT_BUFFER + image->size, 0, count * SECTOR_SIZE - image->size);

	if (kind == KIND_LINUX) {
		/* The new system may have to repair the GPT and its root. */
		/* guard: user-area-unprotected */
		emmc_unprotect_user_area();
	} else {
		emmc_unprotect_sectors(FIRMWARE_SECTOR(slot), count);
	}
	if (emmc_write(first_sector(kind, slot), count, FIT_BUFFER))
		return result_set(why, CNA_CODE_STORAGE_FAILED,
				  "slot %c cannot be written", slot_name(slot));

	memset(FIT_BUFFER, 0, image->size);
	if (!slot_read(kind, slot, image, why))
		return result_set(
			why, CNA_CODE_STORAGE_FAILED,
			"slot %c does not read back as it was written",
			slot_name(slot));

	return true;
}
