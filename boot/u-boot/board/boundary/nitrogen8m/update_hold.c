// SPDX-License-Identifier: GPL-2.0+
/* The hold: no Linux runs, and nothing that it could have written is read. */

#include <stdio.h>
#include <linux/delay.h>

#include "courier.h"
#include "firmware_report.h"
#include "fit_check.h"
#include "record_store.h"
#include "update.h"

#define COUNT_AGAIN_MS 5000

static bool check(enum kind kind, struct record *record, struct identity *image)
{
	if (kind == KIND_FIRMWARE)
		return firmware_check_upload(FIT_BUFFER, image, record);

	return fit_check_upload(FIT_BUFFER, image->size,
				record->minimum_version,
				&image->security_version, &record->last);
}

/* A refusal goes into @record's last result, but is not saved. */
static bool install(enum kind kind, struct record *record, u32 size)
{
	struct identity image = { .size = size };
	struct result *why = &record->last;
	uint slot;

	/* Afresh: the last attempt may have failed in the middle of a save. */
	if (!record_load(kind, record))
		return false;

	if (size > SLOT_SIZE || !monitor_fetch_upload(FIT_BUFFER, size))
		return result_set(why, CNA_CODE_STORAGE_FAILED,
				  "the monitor does not hand over the upload");
	if (!check(kind, record, &image))
		return false;
	slot_identify(size, &image);

	slot = record_idle_slot(record);
	record_empty(record, slot);
	if (!record_save(kind, record) || !slot_write(kind, slot, &image, why))
		return false;
	record_install(record, slot, &image);

	return record_save(kind, record);
}

/* The monitor hears of Linux's record, and the console of @last. */
static void report(const struct record *record, enum cna_boot_stage stage,
		   const struct result *last)
{
	struct cna_boot_report report;
	struct result shown;

	/* With the development key, Linux may have written the text. */
	result_set(&shown, last->code, "%s", last->reason);
	update_describe(record, stage, &report);
	monitor_report(&report);
	printf("\nCNA: %s%s%s\n",
	       stage == CNA_STAGE_HOLDING ? "holding" : "installed",
	       shown.code ? ": " : "", shown.reason);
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
	struct record linux_record, *record = &linux_record;
	bool is_installed;

	record_load(KIND_LINUX, record);
	report(record, CNA_STAGE_HOLDING, &record->last);
	if (count_again) {
		mdelay(COUNT_AGAIN_MS);
		monitor_reset();
	}
	do {
		u32 size = wait_for_upload();
		/* guard: firmware-needs-its-route */
		enum kind kind =
			firmware_awaits_check() ? KIND_FIRMWARE : KIND_LINUX;

		record = kind == KIND_LINUX ? &linux_record : firmware_record();
		is_installed = install(kind, record, size);
		if (kind == KIND_FIRMWARE)
			firmware_report();
		report(&linux_record,
		       is_installed ? CNA_STAGE_INSTALLED : CNA_STAGE_HOLDING,
		       &record->last);
	} while (!is_installed);

	for (;;)
		courier_wait();
}
