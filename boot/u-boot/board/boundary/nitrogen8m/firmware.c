// SPDX-License-Identifier: GPL-2.0+
/*
 * SPL has chosen by a record that it could not authenticate, and cannot write.
 * This judges its choice by the authentic one, and records what came of it.
 */

#include <fdtdec.h>
#include <stdio.h>
#include <asm/global_data.h>
#include <linux/kernel.h>
#include <linux/libfdt.h>
#include <linux/string.h>

#include "firmware.h"
#include "firmware_check.h"
#include "fit_check.h"
#include "record_store.h"

DECLARE_GLOBAL_DATA_PTR;

static struct firmware_handoff spl = { .running = CNA_FIRMWARE_RECOVERY };
static struct record record;
static bool on_trial, holds_only;

static const char *own_name(void)
{
	int node = fdt_path_offset(gd->fdt_blob, "/cna");

	return fit_text(gd->fdt_blob, node, "firmware-version") ?: "";
}

static u32 own_version(void)
{
	if (spl.running != CNA_FIRMWARE_RECOVERY)
		return spl.head.security_version;
	if (firmware_takes_updates())
		return spl.anchor.recovery_version;

	return fdtdec_get_uint(gd->fdt_blob,
			       fdt_path_offset(gd->fdt_blob, "/cna"),
			       "firmware-security-version", 1);
}

void firmware_init(void)
{
	const struct firmware_handoff *handoff = (void *)HANDOFF_ADDRESS;

	if (handoff->magic == HANDOFF_MAGIC &&
	    handoff->running <= CNA_FIRMWARE_RECOVERY)
		spl = *handoff;
	on_trial = spl.is_trial;
	printf("CNA: firmware %s, security version %u%s\n",
	       *own_name() ? own_name() : "without a version", own_version(),
	       on_trial ? ", on trial" : "");
}

bool firmware_takes_updates(void)
{
	return spl.anchor.key_count;
}

struct record *firmware_record(void)
{
	return &record;
}

void firmware_abandon_trial(const char *reason)
{
	if (!on_trial)
		return;

	printf("CNA: this firmware gives up its trial: %s\n", reason);
	/* For the old firmware to report, which is the one that ends it. */
	if (record.trial_started) {
		result_set(&record.last, CNA_CODE_NOT_CONFIRMED,
			   "it gave up: %s", reason);
		record_save(KIND_FIRMWARE, &record);
	}
	monitor_reset();
}

static bool is_revoked(const struct record *in, const struct cna_key_name *name)
{
	uint i;

	for (i = 0; i < ARRAY_SIZE(in->revoked); i++) {
		if (!memcmp(&in->revoked[i], name, sizeof(*name)))
			return true;
	}

	return false;
}

/* The signer always stays, so there is room for each of the others. */
static void revoke(const struct cna_key_name *name)
{
	uint i;

	if (!firmware_key(&spl.anchor, name) || is_revoked(&record, name) ||
	    !memcmp(name, &spl.head.signer, sizeof(*name)))
		return;

	for (i = 0; i < ARRAY_SIZE(record.revoked); i++) {
		if (!firmware_key(&spl.anchor, &record.revoked[i])) {
			record.revoked[i] = *name;
			return;
		}
	}
}

static bool runs(enum cna_slot_state state)
{
	return spl.running != CNA_FIRMWARE_RECOVERY &&
	       record_find(&record, state) == spl.running &&
	       !memcmp(record.slots[spl.running].image.sha256, spl.sha256,
		       sizeof(spl.sha256));
}

static void go_on_with_trial(enum cna_update_request request)
{
	bool confirms = record.trial_started;
	uint i;

	if (!runs(CNA_SLOT_TRIAL) ||
	    request != (confirms ? CNA_REQUEST_CONFIRM : CNA_REQUEST_NONE))
		firmware_abandon_trial("the record gives it no turn");

	record_boot(&record, spl.running);
	for (i = 0; confirms && i < ARRAY_SIZE(spl.head.revokes); i++)
		revoke(&spl.head.revokes[i]);
	if (!record_save(KIND_FIRMWARE, &record))
		firmware_abandon_trial(record.last.reason);
	on_trial = !confirms;

	/* No later trial could rely on it. */
	if (!monitor_has_closed(CNA_CLOSED_WATCHDOG) ||
	    !monitor_has_closed(CNA_HAS_AGENT))
		firmware_abandon_trial("it lacks the watchdog or the agent");
}

static void reject(uint slot)
{
	enum cna_update_code code = spl.refusals[slot];
	struct result why;

	result_set(&why, code, "%s",
		   code == CNA_CODE_SLOT_DAMAGED
			   ? "it does not hold the firmware that was installed"
		   : code == CNA_CODE_NONE || code == CNA_CODE_STORAGE_FAILED
			   ? "SPL could not read it"
			   : "SPL does not accept its firmware");
	record_reject(&record, slot, &why);
}

/* Before the firmware's record, so that no cut leaves it to the old firmware.
 */
static bool end_linux_trial(bool is_reverted)
{
	struct record linux_record;

	if (!record_load(KIND_LINUX, &linux_record))
		return false;
	if (record_find(&linux_record, CNA_SLOT_TRIAL) == CNA_SLOT_NONE)
		return true;

	linux_record.trial_started = true;
	record_settle_trial(&linux_record, is_reverted ? CNA_REQUEST_REVERT
						       : CNA_REQUEST_NONE);

	return record_save(KIND_LINUX, &linux_record);
}

/* SPL has passed over any trial. True if that ends it against the request. */
static bool end_trial(enum cna_update_request request)
{
	uint slot = record_find(&record, CNA_SLOT_TRIAL);
	bool has_started = record.trial_started;

	if (slot == CNA_SLOT_NONE ||
	    (request == CNA_REQUEST_HOLD && !has_started))
		return false;

	holds_only |= !end_linux_trial(request == CNA_REQUEST_REVERT);
	if (spl.refusals[slot]) {
		reject(slot);
		return true;
	}
	record_fail(&record, slot);
	if (request == CNA_REQUEST_REVERT)
		return result_set(&record.last, CNA_CODE_REVERTED,
				  "the firmware in slot %c was dropped",
				  slot_name(slot));
	/* It may have left a reason of its own. */
	if (record.last.code != CNA_CODE_NOT_CONFIRMED)
		result_set(&record.last, CNA_CODE_NOT_CONFIRMED,
			   "the trial of slot %c %s", slot_name(slot),
			   has_started ? "ended before it was confirmed"
				       : "did not come up");

	return true;
}

/* True if this is not the firmware that the operator last confirmed. */
static bool take_over(void)
{
	uint confirmed = record_find(&record, CNA_SLOT_CONFIRMED);
	uint spare = record_find(&record, CNA_SLOT_SPARE);
	bool fell_back = confirmed != spl.running && confirmed != CNA_SLOT_NONE;

	/* The mark also has SPL wipe what this boot leaves in DRAM. */
	if (fell_back && !record.slots[confirmed].damaged)
		reject(confirmed);

	if (own_version() < record.minimum_version) {
		holds_only = true;
		if (confirmed == CNA_SLOT_NONE && !record.last.code)
			result_set(&record.last, CNA_CODE_OLDER,
				   "the flashed firmware is below the minimum");
	} else if (spl.running != CNA_FIRMWARE_RECOVERY) {
		holds_only = !runs(CNA_SLOT_CONFIRMED) && !runs(CNA_SLOT_SPARE);
		if (!holds_only)
			record_boot(&record, spl.running);
	} else {
		/* For good, or Linux could switch between two firmwares. */
		if (confirmed != CNA_SLOT_NONE)
			record_fail(&record, confirmed);
		if (spare != CNA_SLOT_NONE)
			record_fail(&record, spare);
	}

	return fell_back;
}

void firmware_settle(enum cna_update_request request,
		     struct firmware_verdict *verdict)
{
	*verdict = (struct firmware_verdict){};
	if (!firmware_takes_updates())
		return;

	if (!record_load(KIND_FIRMWARE, &record)) {
		firmware_abandon_trial(record.last.reason);
		holds_only = true;
	} else if (on_trial) {
		go_on_with_trial(request);
	} else {
		record.minimum_version = max(record.minimum_version,
					     spl.anchor.recovery_version);
		verdict->fell_back = take_over();
		verdict->fell_back |= end_trial(request);
		holds_only |= !record_save(KIND_FIRMWARE, &record);
	}
	verdict->on_trial = on_trial;
	verdict->holds_only = holds_only;
}

bool firmware_check_upload(const void *upload, struct identity *image,
			   struct record *in)
{
	const struct firmware_head *head = upload;

	if (!firmware_check(upload, image->size, &spl.anchor,
			    in->minimum_version, &in->last))
		return false;
	/* guard: firmware-key-revoked */
	if (is_revoked(in, &head->signer))
		return result_set(&in->last, CNA_CODE_WRONG_KEY,
				  "its key is revoked");
	image->security_version = head->security_version;

	return true;
}

void firmware_describe(struct cna_firmware_report *report)
{
	struct cna_boot_report summary = {};
	uint i;

	report->running = spl.running;
	strlcpy(report->name, own_name(), sizeof(report->name));
	memcpy(report->sha256, spl.sha256, sizeof(report->sha256));
	report->security_version = own_version();
	if (!firmware_takes_updates())
		return;

	report->flags = CNA_FIRMWARE_UPDATES |
			(on_trial ? CNA_FIRMWARE_ON_TRIAL : 0) |
			(holds_only ? CNA_FIRMWARE_HOLDS_ONLY : 0);
	report->recovery_version = spl.anchor.recovery_version;
	for (i = 0; i < min(spl.anchor.key_count, CNA_FIRMWARE_KEYS_MAX); i++) {
		if (!is_revoked(&record, &spl.anchor.keys[i].name))
			report->keys[report->key_count++] =
				spl.anchor.keys[i].name;
	}

	record_describe(&record, &summary);
	report->minimum_version = summary.minimum_version;
	memcpy(report->slots, summary.slots, sizeof(report->slots));
	report->code = summary.code;
	memcpy(report->reason, summary.reason, sizeof(report->reason));
}
