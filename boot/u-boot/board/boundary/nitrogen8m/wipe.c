// SPDX-License-Identifier: GPL-2.0+

#include <asm/global_data.h>
#include <linux/compiler.h>
#include <linux/sizes.h>
#include <linux/string.h>
#include <u-boot/sha256.h>

#include "rpmb.h"
#include "wipe.h"

DECLARE_GLOBAL_DATA_PTR;

/* Well above what any path to the MMC driver uses. */
#define STACK_TO_WIPE SZ_64K

noinline void wipe_key(void)
{
	u8 below[STACK_TO_WIPE];

	/* guard: rpmb-key-wiped */
	rpmb_close();
	memset(below, 0, sizeof(below));
	barrier_data(below);
	/* The last HMAC's state is still in the SIMD registers. */
	sha256_csum_wd(below, SHA256_SUM_LEN, below, CHUNKSZ_SHA256);
}

void wipe_hold(ulong hold_top)
{
	/* It was laid out as this one is. The rest is for its stack. */
	ulong size = gd->ram_top - gd->start_addr_sp + SZ_1M;

	memset((void *)(hold_top - size), 0, size);
}
