// SPDX-License-Identifier: GPL-2.0+
/*
 * Training for one rank succeeds on a board with two, and DRAM then mirrors
 * itself. Source: the vendor's board/boundary/common/spl.c.
 */

#include <asm/io.h>

#include "spl_dram.h"

static bool shows_at(void *twin, void *word, u32 value)
{
	writel(value, word);
	/* Reading it back takes it out of the DRAM controller's queue. */
	readl(word);

	return readl(twin) == value;
}

ulong dram_find_mirror(void *base, ulong size)
{
	u32 kept = readl(base);
	ulong bit;

	for (bit = sizeof(kept); bit < size; bit <<= 1) {
		/* guard: spl-dram-mirror */
		if (shows_at(base + bit, base, 0) &&
		    shows_at(base + bit, base, ~0U))
			break;
	}
	writel(kept, base);

	return bit < size ? bit : 0;
}
