// SPDX-License-Identifier: GPL-2.0+
/* bootm in two halves, so that a failure can still fall back or hold. */

#include <bootm.h>
#include <env.h>
#include <image.h>
#include <stdio.h>
#include <vsprintf.h>
#include <linux/sizes.h>
#include <linux/stringify.h>

#include "fit_check.h"
#include "update.h"

/* BOOTM_STATE_OS_PREP is image_setup_linux(), with a panic if that fails. */
#define STATES_THAT_LOAD                                                       \
	(BOOTM_STATE_START | BOOTM_STATE_FINDOS | BOOTM_STATE_FINDOTHER |      \
	 BOOTM_STATE_LOADOS | BOOTM_STATE_RAMDISK)

static int run_bootm(int states)
{
	struct bootm_info bmi;

	bootm_init(&bmi);
	bmi.addr_img = __stringify(CONFIG_SYS_LOAD_ADDR);
	bmi.cmd_name = "bootm";

	return bootm_run_states(&bmi, states);
}

bool linux_prepare(uint slot, struct result *why)
{
	char bootargs[SZ_2K];

	/* First, since what follows a "--" is for init. */
	snprintf(bootargs, sizeof(bootargs), SLOT_ARGUMENT "%s",
		 slot_name(slot), fit_bootargs(FIT_BUFFER));

	/* fit_check() has verified these very bytes. */
	if (env_set("verify", "no") || env_set("bootargs", bootargs) ||
	    run_bootm(STATES_THAT_LOAD) || image_setup_linux(&images))
		return result_set(why, CNA_CODE_SLOT_DAMAGED,
				  "bootm cannot load it");

	return true;
}

void linux_start(void)
{
	run_bootm(BOOTM_STATE_OS_GO);
	panic("CNA: Linux did not start\n");
}
