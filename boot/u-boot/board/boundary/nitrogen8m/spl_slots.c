// SPDX-License-Identifier: GPL-2.0+
/*
 * Choose the firmware: docs/internals/firmware-updates.md in CNA. No update
 * replaces this code, so it writes nothing to the eMMC, and reads no field of a
 * slot before it has compared the digest. U-Boot keeps the record.
 */

#include <cpu_func.h>
#include <errno.h>
#include <image.h>
#include <mmc.h>
#include <spl.h>
#include <stdio.h>
#include <linux/compiler.h>
#include <linux/string.h>

#include "firmware_check.h"
#include "record_store.h"
#include "spl_trial.h"
#include "update_slot.h"

/* Below the largest carve-out are the staging area, and then a hold's U-Boot.
 */
#define SECRETS_LOWEST (BL31_LOWEST - CNA_IMAGE_MAX - SZ_16M)

static struct firmware_anchor spl_anchor = { .magic = ANCHOR_MAGIC };

static struct firmware_handoff *const handoff = (void *)HANDOFF_ADDRESS;

static bool load(const struct record *record, uint slot)
{
	const struct identity *image = &record->slots[slot].image;
	struct result why;

	if (image->size > CNA_FIRMWARE_MAX) {
		result_set(&why, CNA_CODE_OVERSIZED,
			   "it is larger than a slot");
	} else if (slot_read(KIND_FIRMWARE, slot, image, &why) &&
		   /* guard: spl-checks-firmware */
		   firmware_check(FIT_BUFFER, image->size, &spl_anchor,
				  record->minimum_version, &why)) {
		return true;
	}
	printf("CNA: firmware slot %c: %s\n", slot_name(slot), why.reason);
	handoff->refusals[slot] = why.code;

	return false;
}

static bool offers(const struct record *record, uint slot)
{
	return slot != CNA_SLOT_NONE && record_may_boot(record, slot);
}

/* Leaves a slot's image in FIT_BUFFER. */
static uint choose(const struct record *record)
{
	uint slot = record_find(record, CNA_SLOT_TRIAL);

	if (offers(record, slot) && trial_take_turn(record->trial_started) &&
	    load(record, slot)) {
		handoff->is_trial = true;
		return slot;
	}
	slot = record_find(record, CNA_SLOT_CONFIRMED);
	if (offers(record, slot) && load(record, slot))
		return slot;
	slot = record_find(record, CNA_SLOT_SPARE);
	if (offers(record, slot) && load(record, slot))
		return slot;

	return CNA_FIRMWARE_RECOVERY;
}

/* Any other firmware leaves a trial or a damaged slot in the record. */
static bool ran_last(const struct record *record, uint running)
{
	BUILD_BUG_ON(CNA_FIRMWARE_RECOVERY != CNA_SLOT_NONE);

	return record_find(record, CNA_SLOT_TRIAL) == CNA_SLOT_NONE &&
	       record_find(record, CNA_SLOT_CONFIRMED) == running &&
	       (running == CNA_FIRMWARE_RECOVERY ||
		!record->slots[running].damaged);
}

static void unpack(struct spl_image_info *spl_image)
{
	const struct firmware_head *head = FIT_BUFFER;
	const u8 *bl31 = FIT_BUFFER + sizeof(*head);

	memcpy((void *)(ulong)head->bl31_address, bl31, head->bl31_size);
	memcpy((void *)CONFIG_TEXT_BASE, bl31 + head->bl31_size,
	       head->u_boot_size);
	invalidate_icache_all();
	handoff->head = *head;

	spl_image->os = IH_OS_U_BOOT;
	spl_image->entry_point = head->bl31_address;
	/* Checked already, as a FIT is. Or HAB would be asked about it. */
	spl_image->flags = SPL_FIT_FOUND;
}

/* After a failure, SPL's common code loads the recovery firmware. */
static int spl_load_slot(struct spl_image_info *spl_image,
			 struct spl_boot_device *bootdev)
{
	struct record record;
	bool is_known;
	uint slot;

	/* It is filled in after linking, which the compiler must allow for. */
	barrier_data(&spl_anchor);
	memset(handoff, 0, sizeof(*handoff));
	handoff->magic = HANDOFF_MAGIC;
	handoff->running = CNA_FIRMWARE_RECOVERY;
	handoff->anchor = spl_anchor;
	if (!spl_anchor.key_count || mmc_initialize(NULL))
		return -ENOENT;

	record_store_open(!(spl_anchor.flags & ANCHOR_RECORD_IN_SECTORS));
	is_known = record_load(KIND_FIRMWARE, &record);
	if (!is_known)
		printf("CNA: %s\n", record.last.reason);
	slot = choose(&record);

	/* DRAM can outlast a reset, and this firmware may guard less of it. */
	/* guard: other-firmware-wiped */
	if (!is_known || !ran_last(&record, slot))
		memset((void *)SECRETS_LOWEST, 0, DRAM_END - SECRETS_LOWEST);

	if (slot == CNA_FIRMWARE_RECOVERY) {
		printf("CNA: recovery firmware\n");
		return -ENOENT;
	}
	printf("CNA: firmware slot %c%s\n", slot_name(slot),
	       handoff->is_trial ? ", on trial" : "");
	handoff->running = slot;
	memcpy(handoff->sha256, record.slots[slot].image.sha256,
	       sizeof(handoff->sha256));
	unpack(spl_image);
	if (handoff->is_trial)
		trial_start_watchdog(spl_anchor.watchdog_seconds);

	return 0;
}

SPL_LOAD_IMAGE_METHOD("the firmware slots", 0, BOOT_DEVICE_BOARD,
		      spl_load_slot);
