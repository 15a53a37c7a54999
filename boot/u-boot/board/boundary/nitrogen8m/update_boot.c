// SPDX-License-Identifier: GPL-2.0+
/* Choose the Linux to boot. The record has the choice before Linux runs. */

#include <stdio.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "fit_check.h"
#include "record_store.h"
#include "update.h"

struct boot {
	struct record record;
	uint checked; /* the slot that is in FIT_BUFFER and has passed */
	bool fell_back;
	bool is_firmware_trial;
};

void update_describe(const struct record *record, enum cna_boot_stage stage,
		     struct cna_boot_report *report)
{
	*report = (struct cna_boot_report){
		.stage = stage,
		.running_slot = CNA_SLOT_NONE,
	};
	strlcpy(report->board, fit_board_name(), sizeof(report->board));
	record_describe(record, report);
}

static void __noreturn give_up(const struct boot *boot)
{
	printf("CNA: no system to boot: %s\n", boot->record.last.reason);
	firmware_abandon_trial(boot->record.last.reason);
	monitor_reset_into_hold();
}

static void save(struct boot *boot)
{
	if (!record_save(KIND_LINUX, &boot->record))
		give_up(boot);
}

static void reject(struct boot *boot, uint slot, const struct result *why)
{
	record_reject(&boot->record, slot, why);
	printf("\nCNA: %s\n", boot->record.last.reason);
	boot->checked = CNA_SLOT_NONE;
}

static void bind_factory(struct boot *boot)
{
	struct identity image;
	struct result why;

	if (!slot_read_unbound(FACTORY_SLOT, &image, &why) ||
	    !fit_check(FIT_BUFFER, image.size, boot->record.minimum_version,
		       &image.security_version, &why)) {
		reject(boot, FACTORY_SLOT, &why);
		return;
	}
	record_bind_factory(&boot->record, &image);
	boot->checked = FACTORY_SLOT;
}

static bool check_slot(struct boot *boot, uint slot, struct result *why)
{
	const struct identity *image = &boot->record.slots[slot].image;
	u32 version;

	if (boot->checked == slot)
		return true;
	boot->checked = slot;

	/* The digest comes first, so that nothing of Linux's is ever parsed. */
	return slot_read(KIND_LINUX, slot, image, why) &&
	       fit_check_installed(FIT_BUFFER, image->size,
				   boot->record.minimum_version, &version, why);
}

static bool try_slot(struct boot *boot, uint slot)
{
	struct result why;

	if (slot == CNA_SLOT_NONE || !record_may_boot(&boot->record, slot))
		return false;

	if (check_slot(boot, slot, &why)) {
		/* Before bootm, so that a crash in it ends a trial too. */
		record_boot(&boot->record, slot);
		save(boot);
		printf("\n");
		if (linux_prepare(slot, &why))
			return true;
	}
	reject(boot, slot, &why);
	/* The fault may be the firmware's, so the record must not have it. */
	/* guard: firmware-trial-keeps-linux */
	if (boot->is_firmware_trial)
		give_up(boot);
	boot->fell_back = true;

	return false;
}

static uint choose_slot(struct boot *boot)
{
	static const enum cna_slot_state order[] = {
		CNA_SLOT_TRIAL,
		CNA_SLOT_CONFIRMED,
		CNA_SLOT_SPARE,
	};
	int i;

	for (i = 0; i < ARRAY_SIZE(order); i++) {
		uint slot = record_find(&boot->record, order[i]);

		if (try_slot(boot, slot))
			return slot;
	}
	/* The hold reports why from the record. */
	if (!boot->is_firmware_trial)
		save(boot);
	give_up(boot);
}

void update_choose_linux(enum cna_update_request request,
			 const struct firmware_verdict *firmware,
			 struct cna_boot_report *report)
{
	struct boot boot = {
		.checked = CNA_SLOT_NONE,
		.is_firmware_trial = firmware->on_trial,
	};
	uint slot;

	if (!record_load(KIND_LINUX, &boot.record))
		give_up(&boot);
	if (record_awaits_factory(&boot.record))
		bind_factory(&boot);
	boot.fell_back = record_settle_trial(&boot.record, request);
	/* guard: old-firmware-only-holds */
	if (firmware->holds_only) {
		save(&boot);
		printf("CNA: this firmware may only hold\n");
		monitor_reset_into_hold();
	}
	slot = choose_slot(&boot);

	update_describe(&boot.record, CNA_STAGE_BOOTING, report);
	report->running_slot = slot;
	if (boot.fell_back || firmware->fell_back)
		report->flags |= CNA_REPORT_QUARANTINE;
	if (firmware->on_trial)
		report->flags |= CNA_REPORT_FIRMWARE;
	printf("CNA: booting slot %c, security version %u%s\n", slot_name(slot),
	       report->slots[slot].security_version,
	       boot.record.trial_started ? ", on trial" : "");
}
