/* SPDX-License-Identifier: GPL-2.0+ */

#ifndef __NITROGEN8M_SPL_DRAM_H
#define __NITROGEN8M_SPL_DRAM_H

#include <linux/types.h>

/*
 * The lowest offset below @size, a power of two, at which the first word shows
 * again, or 0. The caches must be off. The contents are kept.
 */
ulong dram_find_mirror(void *base, ulong size);

#endif
