/* SPDX-License-Identifier: GPL-2.0+ */

#ifndef __NITROGEN8M_COUNT_H
#define __NITROGEN8M_COUNT_H

#include <linux/types.h>

#define RPMB_KEY_SIZE 32

struct mmc;

/**
 * count_in_rpmb() - raise the RPMB's write counter
 * @emmc:	the card
 * @key:	the RPMB's key, which a blank RPMB is given for good
 * @count:	returns the new value, which no other boot has had
 *
 * Leaves copies of the key on the stack.
 *
 * Return: NULL, or the reason why there is no count
 */
const char *count_in_rpmb(struct mmc *emmc, u8 *key, u32 *count);

/**
 * count_in_sector() - raise a count that Linux can rewind, for evaluation
 * @count:	returns the new value
 *
 * Return: NULL, or the reason why there is no count
 */
const char *count_in_sector(u32 *count);

#endif
