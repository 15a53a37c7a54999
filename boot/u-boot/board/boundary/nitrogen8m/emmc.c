// SPDX-License-Identifier: GPL-2.0+
/*
 * The user area without U-Boot's block layer. That layer parses the partition
 * table, which Linux can write, and its cache could answer a read-back.
 */

#include <config.h>
#include <errno.h>
#include <mmc.h>
#include <linux/bitops.h>
#include <linux/kernel.h>

#include "../../../drivers/mmc/mmc_private.h"
#include "emmc.h"
#include "layout.h"

#define BUSY_TIMEOUT_MS 10000
#define R1_WP_VIOLATION BIT(26)

struct mmc *emmc_get(void)
{
	struct mmc *emmc = find_mmc_device(CFG_EMMC_DEVICE);

	return emmc && !mmc_init(emmc) ? emmc : NULL;
}

bool emmc_try_again(uint attempt)
{
	struct mmc *emmc = find_mmc_device(CFG_EMMC_DEVICE);

	if (!emmc || attempt >= EMMC_ATTEMPTS)
		return false;
	emmc->has_init = 0;
	mmc_init(emmc);

	return true;
}

static int transfer_once(struct mmc *emmc, u32 sector, struct mmc_data *data)
{
	bool writing = data->flags == MMC_DATA_WRITE;
	struct mmc_cmd start = {
		.cmdidx = writing ? MMC_CMD_WRITE_SINGLE_BLOCK
				  : MMC_CMD_READ_SINGLE_BLOCK,
		.cmdarg = emmc->high_capacity ? sector : sector * SECTOR_SIZE,
		.resp_type = MMC_RSP_R1,
	};
	struct mmc_cmd stop = {
		.cmdidx = MMC_CMD_STOP_TRANSMISSION,
		.resp_type = MMC_RSP_R1b,
	};
	int ret;

	if (data->blocks > 1)
		start.cmdidx = writing ? MMC_CMD_WRITE_MULTIPLE_BLOCK
				       : MMC_CMD_READ_MULTIPLE_BLOCK;

	ret = mmc_send_cmd(emmc, &start, data);
	/* After a failure too, or the card would take no further command. */
	if ((ret || data->blocks > 1) && mmc_send_cmd(emmc, &stop, NULL))
		ret = -EIO;
	if (mmc_poll_for_busy(emmc, BUSY_TIMEOUT_MS) ||
	    ((start.response[0] | stop.response[0]) & R1_WP_VIOLATION))
		ret = -EIO;

	return ret;
}

static int transfer(uint part, u32 sector, u32 count, struct mmc_data data)
{
	struct mmc *emmc = emmc_get();

	if (!emmc || mmc_switch_part(emmc, part) ||
	    mmc_set_blocklen(emmc, SECTOR_SIZE))
		return -ENODEV;

	data.blocksize = SECTOR_SIZE;
	while (count) {
		int ret;

		data.blocks = min(count, emmc->cfg->b_max);
		ret = transfer_once(emmc, sector, &data);
		if (ret)
			return ret;
		data.dest += data.blocks * SECTOR_SIZE;
		sector += data.blocks;
		count -= data.blocks;
	}

	return 0;
}

static int read_part(uint part, u32 sector, u32 count, void *buffer)
{
	struct mmc_data data = { .dest = buffer, .flags = MMC_DATA_READ };
	uint attempt = 0;
	int ret;

	do {
		ret = transfer(part, sector, count, data);
	} while (ret && emmc_try_again(++attempt));

	return ret;
}

int emmc_read(u32 sector, u32 count, void *buffer)
{
	return read_part(EMMC_HWPART_DEFAULT, sector, count, buffer);
}

int emmc_read_boot(u32 sector, u32 count, void *buffer)
{
	struct mmc *emmc = emmc_get();
	uint part;
	int ret;

	if (!emmc)
		return -ENODEV;
	part = EXT_CSD_EXTRACT_BOOT_PART(emmc->part_config);
	if (part != EMMC_BOOT_PART_BOOT1 && part != EMMC_BOOT_PART_BOOT2)
		part = EMMC_HWPART_DEFAULT;
	ret = read_part(part, sector, count, buffer);

	return mmc_switch_part(emmc, EMMC_HWPART_DEFAULT) ?: ret;
}

int emmc_write(u32 sector, u32 count, const void *buffer)
{
	struct mmc_data data = { .src = buffer, .flags = MMC_DATA_WRITE };

	return transfer(EMMC_HWPART_DEFAULT, sector, count, data);
}
