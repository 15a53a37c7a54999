// SPDX-License-Identifier: GPL-2.0+
/* The hold: no Linux runs, and nothing that it could have written is read. */

#include <stdio.h>
#include <linux/delay.h>

#include "courier.h"
#include "fit_check.h"
#include "layout.h"
#include "record_store.h"
#include "update.h"

#define COUNT_AGAIN_MS 5000

/* A refusal goes into @record's last result, but is not saved. */
static bool install(struct record *record, u32 size)
{
	struct result *why = &record->last;
	struct identity image;
	uint slot;

	/* Afresh: the last attempt may have failed in the middle of a save. */
	if (!record_load(record))
		return false;

	if (size > SLOT_SIZE || !monitor_fetch_upload(FIT_BUFFER, size))
		return result_set(why, CNA_CODE_STORAGE_FAILED,
				  "the monitor does not hand over the upload");
	if (!fit_check_upload(FIT_BUFFER, size, record->minimum_version,
			      &image.security_version, why))
		return false;
	slot_identify(size, &image);

	slot = record_idle_slot(record);
	record_empty(record, slot);
	if (!record_save(record) || !slot_write(slot, &image, why))
		return false;
	record_install(record, slot, &image);

	return record_save(record);
}

static void report(const struct record *record, enum cna_boot_stage stage)
{
	struct cna_boot_report report;

	update_describe(record, stage, &report);
	monitor_report(&report);
	printf("\nCNA: %s%s%s\n",
	       stage == CNA_STAGE_HOLDING ? "holding" : "installed",
	       report.code ? ": " : "", report.reason);
}

static u32 wait_for_upload(void)
{
	u32 size;

	while (!(size = monitor_poll_upload()))
		courier_wait();

	return size;
}

void update_hold(bool count_again)
{
	struct record record;

	record_load(&record);
	if (count_again) {
		report(&record, CNA_STAGE_HOLDING);
		mdelay(COUNT_AGAIN_MS);
		monitor_reset();
	}
	do {
		report(&record, CNA_STAGE_HOLDING);
	} while (!install(&record, wait_for_upload()));

	report(&record, CNA_STAGE_INSTALLED);
	for (;;)
		courier_wait();
}
