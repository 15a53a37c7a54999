// SPDX-License-Identifier: GPL-2.0+

#include <stdio.h>
#include <vsprintf.h>
#include <asm/system.h>
#include <linux/arm-smccc.h>
#include <linux/kernel.h>
#include <linux/psci.h>
#include <linux/string.h>

#include "monitor.h"
#include "rpmb.h"

static bool is_present;
static ulong closed_controllers;
static struct public_fuses fuses;

/* Sends x1 to x3, and leaves the results in their place. */
static bool monitor_call(ulong function, struct arm_smccc_1_2_regs *regs)
{
	regs->a0 = function;
	arm_smccc_1_2_smc(regs, regs);

	return regs->a0 == 0;
}

static void get_fuses(void)
{
	struct arm_smccc_1_2_regs regs = {};

	if (!monitor_call(CNA_BOOT_FUSES, &regs))
		panic("CNA: the monitor withholds the public fuses\n");
	fuses.uid = regs.a1;
	fuses.grades = regs.a2;
	fuses.mac = regs.a3;
	memcpy(fuses.trusted_mac, &regs.a4, sizeof(fuses.trusted_mac));
}

bool monitor_get_version(ulong *version, enum cna_secret *secret)
{
	struct arm_smccc_1_2_regs regs = {};

	if (!monitor_call(CNA_BOOT_VERSION, &regs))
		return false;
	*version = regs.a1;
	*secret = regs.a2;
	closed_controllers = regs.a3;
	is_present = true;
	if (monitor_has_closed(CNA_CLOSED_FUSES))
		get_fuses();

	return true;
}

bool monitor_is_present(void)
{
	return is_present;
}

const struct public_fuses *monitor_fuses(void)
{
	return monitor_has_closed(CNA_CLOSED_FUSES) ? &fuses : NULL;
}

bool monitor_has_closed(ulong controller)
{
	return closed_controllers & controller;
}

bool monitor_set_pad(u32 offset, u32 value)
{
	struct arm_smccc_1_2_regs regs = { .a1 = offset, .a2 = value };

	return monitor_call(CNA_BOOT_SET_PAD, &regs);
}

bool monitor_offers_devices(ulong page)
{
	struct arm_smccc_1_2_regs regs = { .a1 = page };

	return monitor_call(CNA_BOOT_DEVICES, &regs) &&
	       regs.a1 == CNA_DEVICES_VERSION;
}

bool monitor_get_rpmb_key(u8 *key)
{
	struct arm_smccc_1_2_regs regs = {};

	if (!monitor_call(CNA_BOOT_RPMB_KEY, &regs))
		return false;
	memcpy(key, (u64[]){ regs.a1, regs.a2, regs.a3, regs.a4 },
	       RPMB_KEY_SIZE);

	return true;
}

bool monitor_give_count(u32 count, const uint *cid)
{
	struct arm_smccc_1_2_regs regs = {
		.a1 = count,
		.a2 = (u64)cid[0] << 32 | cid[1],
		.a3 = (u64)cid[2] << 32 | cid[3],
	};

	return monitor_call(CNA_BOOT_COUNT, &regs);
}

bool monitor_get_request(enum cna_update_request *request, ulong *hold_top)
{
	struct arm_smccc_1_2_regs regs = {};

	if (!monitor_call(CNA_BOOT_REQUEST, &regs) || !regs.a1)
		return false;
	*request = regs.a2;
	*hold_top = regs.a3;

	return true;
}

void monitor_report(struct cna_boot_report *report)
{
	struct arm_smccc_1_2_regs regs = {
		.a1 = (ulong)report,
		.a2 = sizeof(*report),
	};

	report->version = CNA_UPDATE_VERSION;
	if (!monitor_call(CNA_BOOT_REPORT, &regs)) {
		printf("CNA: the monitor refuses the report\n");
		monitor_reset_into_hold();
	}
}

u32 monitor_poll_upload(void)
{
	struct arm_smccc_1_2_regs regs = {};

	return monitor_call(CNA_BOOT_POLL, &regs) ? regs.a1 : 0;
}

bool monitor_fetch_upload(void *buffer, u32 size)
{
	u32 offset;

	for (offset = 0; offset < size; offset += CNA_FETCH_MAX) {
		struct arm_smccc_1_2_regs regs = {
			.a1 = (ulong)buffer + offset,
			.a2 = offset,
			.a3 = min_t(u32, size - offset, CNA_FETCH_MAX),
		};

		if (!monitor_call(CNA_BOOT_FETCH, &regs))
			return false;
	}

	return true;
}

static void __noreturn wait_for_reset(void)
{
	for (;;)
		wfi();
}

void monitor_reset_into_hold(void)
{
	struct arm_smccc_1_2_regs regs = {};

	flush();
	monitor_call(CNA_BOOT_HOLD, &regs);
	wait_for_reset();
}

void monitor_reset(void)
{
	struct arm_smccc_1_2_regs regs = {};

	flush();
	monitor_call(PSCI_0_2_FN_SYSTEM_RESET, &regs);
	wait_for_reset();
}

void monitor_close(void)
{
	struct arm_smccc_1_2_regs regs = {};

	if (!monitor_call(CNA_BOOT_CLOSE, &regs))
		panic("CNA: the boot loader's calls stay open\n");
}
