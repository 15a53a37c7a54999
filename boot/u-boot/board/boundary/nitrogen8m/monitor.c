// SPDX-License-Identifier: GPL-2.0+
/*
 * Hand CNA's monitor a new boot count, then close the boot loader's calls
 * (docs/smc.md in CNA). With a fused secret, that is done before any sector
 * that Linux could have written is read.
 */

#include <config.h>
#include <init.h>
#include <mmc.h>
#include <stdio.h>
#include <vsprintf.h>
#include <linux/arm-smccc.h>
#include <linux/compiler.h>
#include <linux/sizes.h>
#include <linux/string.h>
#include <u-boot/sha256.h>

#include "count.h"

#define CNA_BOOT_VERSION  0xc2000110
#define CNA_BOOT_RPMB_KEY 0xc2000111
#define CNA_BOOT_COUNT	  0xc2000112
#define CNA_BOOT_CLOSE	  0xc2000113

#define CNA_BOOT_VERSION_KNOWN 1

#define CNA_SECRET_NONE	 0
#define CNA_SECRET_FUSED 2

/* Well above what hand_over_count() and the MMC driver use. */
#define STACK_TO_WIPE SZ_16K

/* Sends x1 to x3, and leaves the results in their place. */
static bool monitor_call(ulong function, struct arm_smccc_1_2_regs *regs)
{
	regs->a0 = function;
	arm_smccc_1_2_smc(regs, regs);

	return regs->a0 == 0;
}

static const char *count_with_key(struct mmc *emmc, u32 *count)
{
	struct arm_smccc_1_2_regs regs = {};
	u64 key[RPMB_KEY_SIZE / sizeof(u64)];

	if (!monitor_call(CNA_BOOT_RPMB_KEY, &regs))
		return "the monitor withholds the RPMB's key";
	key[0] = regs.a1;
	key[1] = regs.a2;
	key[2] = regs.a3;
	key[3] = regs.a4;

	return count_in_rpmb(emmc, (u8 *)key, count);
}

/* Not inlined, so that all it leaves is where wipe_stack() reaches. */
static noinline const char *hand_over_count(bool fused)
{
	struct mmc *emmc = find_mmc_device(CFG_EMMC_DEVICE);
	struct arm_smccc_1_2_regs regs = {};
	const char *failure;
	u32 count;

	if (!emmc || mmc_init(emmc))
		return "no eMMC";
	failure =
		fused ? count_with_key(emmc, &count) : count_in_sector(&count);
	if (failure)
		return failure;

	/* Another card counts from zero again, so the card is named too. */
	regs.a1 = count;
	regs.a2 = (u64)emmc->cid[0] << 32 | emmc->cid[1];
	regs.a3 = (u64)emmc->cid[2] << 32 | emmc->cid[3];
	if (!monitor_call(CNA_BOOT_COUNT, &regs))
		return "the monitor refuses it";

	printf("CNA: boot count %u\n", count);

	return NULL;
}

/* This memory becomes Linux's. The caches are flushed before it starts. */
static noinline void wipe_stack(void)
{
	u8 below[STACK_TO_WIPE];

	memset(below, 0, sizeof(below));
	barrier_data(below);
	/* The last HMAC's state is still in the SIMD registers. */
	sha256_csum_wd(below, SHA256_SUM_LEN, below, CHUNKSZ_SHA256);
}

int board_late_init(void)
{
	struct arm_smccc_1_2_regs regs = {};
	const char *failure = NULL;

	/* Another BL31 has nothing to close. */
	if (!monitor_call(CNA_BOOT_VERSION, &regs))
		return 0;

	if (regs.a1 != CNA_BOOT_VERSION_KNOWN) {
		failure = "the monitor's calls have another version";
	} else if (regs.a2 != CNA_SECRET_NONE) {
		failure = hand_over_count(regs.a2 == CNA_SECRET_FUSED);
		wipe_stack();
	}
	if (failure)
		printf("CNA: no boot count: %s\n", failure);

	if (!monitor_call(CNA_BOOT_CLOSE, &regs))
		panic("CNA: the boot loader's calls stay open\n");

	return 0;
}
