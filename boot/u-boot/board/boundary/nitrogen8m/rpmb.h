/* SPDX-License-Identifier: GPL-2.0+ */
/*
 * Each function that can fail returns NULL or the reason. All of them leave
 * copies of the key on the stack: see wipe.h.
 */

#ifndef __NITROGEN8M_RPMB_H
#define __NITROGEN8M_RPMB_H

#include <linux/types.h>

#define RPMB_KEY_SIZE	32
#define RPMB_BLOCK_SIZE 256

struct mmc;

/* Keep the key until rpmb_close(). A blank RPMB is given it, for good. */
const char *rpmb_open(struct mmc *emmc, const u8 *key);

const char *rpmb_read(u16 address, void *block);

/* @counter returns the write counter, which no earlier write has had. */
const char *rpmb_write(u16 address, const void *block, u32 *counter);

void rpmb_close(void);

/*
 * For SPL, which has no key. Only a tap on the bus could forge the answer. An
 * RPMB that has no key yet reads as zeros.
 */
const char *rpmb_peek(u16 address, void *block);

/*
 * Give the card another's request, and put its answer in @frame. False if it
 * gave none. This uses no key, and works whether or not the RPMB is open.
 */
bool rpmb_carry(void *frame);

#endif
