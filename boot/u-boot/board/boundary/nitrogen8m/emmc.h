/* SPDX-License-Identifier: GPL-2.0+ */

#ifndef __NITROGEN8M_EMMC_H
#define __NITROGEN8M_EMMC_H

#include <linux/types.h>

struct mmc;

/* The card, ready for use, or NULL. */
struct mmc *emmc_get(void);

/* A passing fault must not cost a slot, or put the device in the hold. */
#define EMMC_ATTEMPTS 3

/* After failed attempt number @attempt, from 1: restart the card for another?
 */
bool emmc_try_again(uint attempt);

/* Sectors of the user area, in a buffer aligned for DMA. 0, or an errno. */
int emmc_read(u32 sector, u32 count, void *buffer);
int emmc_write(u32 sector, u32 count, const void *buffer);

/* Likewise, of the partition that the ROM boots from. */
int emmc_read_boot(u32 sector, u32 count, void *buffer);

/*
 * Lift the temporary write protection that Linux may have left. If the card
 * refuses, the write that follows fails.
 */
void emmc_unprotect_card(void);
void emmc_unprotect_sectors(u32 sector, u32 count);
void emmc_unprotect_user_area(void);

/* Until the card loses power. False if Linux could change the firmware. */
bool emmc_protect_boot(void);

#endif
