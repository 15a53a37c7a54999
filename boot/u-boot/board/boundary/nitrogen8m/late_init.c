// SPDX-License-Identifier: GPL-2.0+
/*
 * U-Boot's part in CNA: docs/internals/boot.md there. With a fused secret, the
 * monitor has its boot count before any sector that Linux could have written
 * is read.
 */

#include <init.h>
#include <stdio.h>
#include <linux/compiler.h>

#include "count.h"
#include "courier.h"
#include "emmc.h"
#include "firmware_report.h"
#include "image_keys.h"
#include "monitor.h"
#include "record_store.h"
#include "update.h"
#include "wipe.h"

/* These two are not inlined, so that wipe_key() reaches all that they leave. */

static noinline void only_count(enum cna_secret secret)
{
	/* guard: courier-before-linux */
	if (!count_boot(secret, false)) {
		courier_start();
		firmware_report();
	}
}

static noinline void count_and_choose(enum cna_secret secret,
				      enum cna_update_request request,
				      struct cna_boot_report *report)
{
	struct firmware_verdict firmware;
	const char *no_count;

	emmc_unprotect_card();
	record_store_open(secret != CNA_SECRET_DEVELOPMENT);
	no_count = count_boot(secret, true);
	/* The card takes no writes, and no operator can connect. */
	record_store_fail(no_count);
	firmware_settle(request, &firmware);
	if (!no_count) {
		courier_start();
		firmware_report();
		image_keys_announce();
	}

	if (request == CNA_REQUEST_HOLD)
		update_hold(no_count && secret != CNA_SECRET_NONE);
	update_choose_linux(request, &firmware, report);
}

static void __noreturn boot_with_updates(enum cna_secret secret,
					 enum cna_update_request request,
					 ulong hold_top)
{
	struct cna_boot_report report;

	if (request != CNA_REQUEST_HOLD)
		wipe_hold(hold_top);
	count_and_choose(secret, request, &report);
	wipe_key();

	if (!emmc_protect_boot())
		report.flags |= CNA_REPORT_UNPROTECTED;
	monitor_report(&report);
	courier_catch_up();
	courier_stop();
	monitor_close();
	linux_start();
}

int board_late_init(void)
{
	enum cna_update_request request;
	enum cna_secret secret;
	ulong version, hold_top;
	bool has_monitor = monitor_get_version(&version, &secret);

	firmware_init();
	if (has_monitor && version == CNA_BOOT_CALLS_VERSION &&
	    monitor_get_request(&request, &hold_top))
		boot_with_updates(secret, request, hold_top);
	firmware_abandon_trial("it takes no updates");

	/* Another BL31 has nothing to close. */
	if (!has_monitor)
		return 0;

	if (version != CNA_BOOT_CALLS_VERSION) {
		printf("CNA: no boot count: the monitor's calls have another version\n");
	} else {
		only_count(secret);
		wipe_key();
		courier_stop();
	}
	monitor_close();

	return 0;
}
