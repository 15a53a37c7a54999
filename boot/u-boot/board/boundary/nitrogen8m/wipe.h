/* SPDX-License-Identifier: GPL-2.0+ */
/*
 * U-Boot's memory becomes Linux's, and DRAM can outlast a reset. So each boot
 * that leads to Linux wipes every place where any boot keeps the RPMB's key.
 * The caches are flushed before Linux starts.
 */

#ifndef __NITROGEN8M_WIPE_H
#define __NITROGEN8M_WIPE_H

#include <linux/types.h>

/* Close the RPMB. Whatever used it must have returned, and not been inlined. */
void wipe_key(void);

/* Wipe the U-Boot of an earlier hold. Call it before loading anything. */
void wipe_hold(ulong hold_top);

#endif
