// SPDX-License-Identifier: GPL-2.0+

#include <linux/kernel.h>
#include <linux/string.h>

#include "record.h"

#define other_slot(slot) (1 - (slot))

void record_init(enum kind kind, struct record *record)
{
	memset(record, 0, sizeof(*record));
	if (kind == KIND_LINUX)
		record->slots[FACTORY_SLOT].state = CNA_SLOT_CONFIRMED;
}

bool record_is_valid(const struct record *record)
{
	const struct record_slot *slots = record->slots;
	uint i;

	for (i = 0; i < CNA_SLOTS; i++) {
		if (slots[i].state > CNA_SLOT_SPARE ||
		    slots[i].image.size > SLOT_SIZE)
			return false;
	}

	return slots[0].state != slots[1].state ||
	       slots[0].state == CNA_SLOT_EMPTY ||
	       slots[0].state == CNA_SLOT_FAILED;
}

uint record_find(const struct record *record, enum cna_slot_state state)
{
	uint slot;

	for (slot = 0; slot < CNA_SLOTS; slot++) {
		if (record->slots[slot].state == state)
			return slot;
	}

	return CNA_SLOT_NONE;
}

bool record_awaits_factory(const struct record *record)
{
	const struct record_slot *factory = &record->slots[FACTORY_SLOT];

	return factory->state == CNA_SLOT_CONFIRMED && !factory->image.size;
}

static void raise_minimum(struct record *record, uint slot)
{
	record->minimum_version =
		max(record->minimum_version,
		    record->slots[slot].image.security_version);
}

void record_bind_factory(struct record *record, const struct identity *image)
{
	record->slots[FACTORY_SLOT].image = *image;
	raise_minimum(record, FACTORY_SLOT);
}

void record_fail(struct record *record, uint slot)
{
	if (record->slots[slot].state == CNA_SLOT_TRIAL)
		record->trial_started = false;
	record->slots[slot].state = CNA_SLOT_FAILED;
	record->slots[slot].damaged = false;
}

bool record_settle_trial(struct record *record, enum cna_update_request request)
{
	uint trial = record_find(record, CNA_SLOT_TRIAL);

	if (trial == CNA_SLOT_NONE)
		return false;

	if (request == CNA_REQUEST_REVERT) {
		record_fail(record, trial);
		result_set(&record->last, CNA_CODE_REVERTED,
			   "the system in slot %c was dropped",
			   slot_name(trial));
		return false;
	}
	if (!record->trial_started || request == CNA_REQUEST_CONFIRM)
		return false;

	record_fail(record, trial);
	result_set(&record->last, CNA_CODE_NOT_CONFIRMED,
		   "the trial of slot %c ended before it was confirmed",
		   slot_name(trial));

	return true;
}

bool record_may_boot(const struct record *record, uint slot)
{
	const struct record_slot *its = &record->slots[slot];

	/* An old spare is not damaged, only of no more use. */
	if (its->state == CNA_SLOT_SPARE &&
	    its->image.security_version < record->minimum_version)
		return false;

	return its->image.size;
}

static void confirm(struct record *record, uint slot)
{
	struct record_slot *other = &record->slots[other_slot(slot)];

	if (other->state == CNA_SLOT_CONFIRMED)
		other->state = CNA_SLOT_SPARE;
	record->slots[slot].state = CNA_SLOT_CONFIRMED;
	record->trial_started = false;
	raise_minimum(record, slot);
	result_set(&record->last, CNA_CODE_CONFIRMED,
		   "slot %c is confirmed, and the minimum version is %u",
		   slot_name(slot), record->minimum_version);
}

void record_boot(struct record *record, uint slot)
{
	struct record_slot *its = &record->slots[slot];

	/* From now on, what that slot holds could be Linux's choice. */
	if (record_awaits_factory(record))
		record_fail(record, FACTORY_SLOT);

	if (its->damaged && its->state == CNA_SLOT_CONFIRMED &&
	    record->last.code == CNA_CODE_SLOT_DAMAGED)
		memset(&record->last, 0, sizeof(record->last));
	its->damaged = false;

	if (its->state == CNA_SLOT_SPARE) {
		/* Or the next upload would replace the one good slot. */
		record_fail(record, other_slot(slot));
		its->state = CNA_SLOT_CONFIRMED;
	} else if (its->state == CNA_SLOT_TRIAL && record->trial_started) {
		/* Only a confirmation gets it past record_settle_trial(). */
		confirm(record, slot);
	} else if (its->state == CNA_SLOT_TRIAL) {
		record->trial_started = true;
	}
}

void record_reject(struct record *record, uint slot, const struct result *why)
{
	bool no_key = why->code == CNA_CODE_NO_KEY;

	if (record->slots[slot].state == CNA_SLOT_TRIAL)
		record_fail(record, slot);
	else
		record->slots[slot].damaged = true;
	result_set(&record->last, no_key ? why->code : CNA_CODE_SLOT_DAMAGED,
		   "slot %c: %s", slot_name(slot), why->reason);
}

uint record_idle_slot(const struct record *record)
{
	uint trial = record_find(record, CNA_SLOT_TRIAL);

	if (trial != CNA_SLOT_NONE)
		return trial;

	return record_find(record, CNA_SLOT_CONFIRMED) == 0 ? 1 : 0;
}

void record_empty(struct record *record, uint slot)
{
	if (record->slots[slot].state == CNA_SLOT_EMPTY)
		return;

	memset(&record->slots[slot], 0, sizeof(record->slots[slot]));
	record->trial_started = false;
	/* It may say that this slot is installed. */
	memset(&record->last, 0, sizeof(record->last));
}

void record_install(struct record *record, uint slot,
		    const struct identity *image)
{
	record->slots[slot].state = CNA_SLOT_TRIAL;
	record->slots[slot].image = *image;
	result_set(&record->last, CNA_CODE_INSTALLED,
		   "security version %u is in slot %c, to boot on trial",
		   image->security_version, slot_name(slot));
}

void record_describe(const struct record *record,
		     struct cna_boot_report *report)
{
	struct result last;
	uint i;

	for (i = 0; i < CNA_SLOTS; i++) {
		const struct record_slot *slot = &record->slots[i];
		struct cna_slot *out = &report->slots[i];

		out->state = slot->damaged ? CNA_SLOT_FAILED : slot->state;
		out->security_version = slot->image.security_version;
		out->size = slot->image.size;
		memcpy(out->sha256, slot->image.sha256, sizeof(out->sha256));
	}
	report->minimum_version = record->minimum_version;

	/* With the development key, Linux may have written the text. */
	result_set(&last, record->last.code, "%s", record->last.reason);
	report->code = last.code;
	memcpy(report->reason, last.reason, sizeof(report->reason));
}
