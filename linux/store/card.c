// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The RPMB's character device. Frames and commands: JEDEC JESD84-A441. Linux's
 * drivers/mmc/core/block.c selects the partition and sets the block count.
 */

#include <errno.h>
#include <string.h>
#include <sys/ioctl.h>

#include <linux/mmc/ioctl.h>

#include "card.h"

#define READ_MULTIPLE_BLOCK  18
#define WRITE_MULTIPLE_BLOCK 25
/* MMC_RSP_R1 | MMC_CMD_ADTC, which include/linux/mmc/core.h does not export. */
#define R1_WITH_DATA	     0x35

/* In write_flag. */
#define WRITE	 0x00000001U
#define RELIABLE 0x80000000U

#define TYPE_OFFSET	510
#define REQUEST_COUNTER 2
#define REQUEST_WRITE	3
#define REQUEST_READ	4
#define REQUEST_RESULT	5

#define COMMANDS_MAX 3

static void add(struct mmc_ioc_multi_cmd *batch, unsigned int how, void *frame)
{
	struct mmc_ioc_cmd *command = &batch->cmds[batch->num_of_cmds++];

	command->opcode = how ? WRITE_MULTIPLE_BLOCK : READ_MULTIPLE_BLOCK;
	command->write_flag = (int)how;
	command->flags = R1_WITH_DATA;
	command->blksz = CNA_COURIER_FRAME_SIZE;
	command->blocks = 1;
	command->data_ptr = (uintptr_t)frame;
}

int card_carry(int fd, uint8_t frame[CNA_COURIER_FRAME_SIZE])
{
	uint8_t result[CNA_COURIER_FRAME_SIZE] = { 0 };
	int type = frame[TYPE_OFFSET] << 8 | frame[TYPE_OFFSET + 1];
	/* One ioctl, so that nobody's request comes between these. */
	union {
		struct mmc_ioc_multi_cmd batch;
		char room[sizeof(struct mmc_ioc_multi_cmd) +
			  COMMANDS_MAX * sizeof(struct mmc_ioc_cmd)];
	} all;

	memset(&all, 0, sizeof(all));
	switch (type) {
	case REQUEST_WRITE:
		result[TYPE_OFFSET + 1] = REQUEST_RESULT;
		add(&all.batch, WRITE | RELIABLE, frame);
		add(&all.batch, WRITE, result);
		break;
	case REQUEST_COUNTER:
	case REQUEST_READ:
		add(&all.batch, WRITE, frame);
		break;
	default:
		/* Above all, never give a card its one key. */
		errno = EINVAL;
		return -1;
	}
	add(&all.batch, 0, frame);

	return ioctl(fd, MMC_IOC_MULTI_CMD, &all.batch);
}
