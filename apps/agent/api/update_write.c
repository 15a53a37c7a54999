/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "digest.h"
#include "json_write.h"
#include "update_names.h"
#include "update_write.h"

static void put_number_if(struct text *out, const char *key, bool known,
			  uint64_t value)
{
	if (known) {
		json_put_number(out, key, value);
	} else {
		json_put_null(out, key);
	}
}

static void write_running(struct text *out, const struct cna_boot_report *boot)
{
	bool running = boot->running_slot < CNA_SLOTS;

	json_put_string_if(out, "running_slot", running,
			   update_slot_name(boot->running_slot));
	if (running) {
		json_put_bool(out, "boot_protected",
			      (boot->flags & CNA_REPORT_UNPROTECTED) == 0U);
	} else {
		json_put_null(out, "boot_protected");
	}
}

void update_write_slots(struct text *out, const struct cna_slot *slots)
{
	json_put_open(out, "slots", '{');
	for (uint32_t i = 0U; i < CNA_SLOTS; i++) {
		const struct cna_slot *slot = &slots[i];
		bool known = slot->size != 0U;

		json_put_open(out, update_slot_name(i), '{');
		json_put_string(out, "state",
				update_slot_state_name(slot->state));
		put_number_if(out, "security_version", known,
			      slot->security_version);
		put_number_if(out, "size", known, slot->size);
		digest_put_if(out, "sha256", known, slot->sha256);
		json_put_close(out, '}');
	}
	json_put_close(out, '}');
}

static void write_upload(struct text *out, const struct cna_upload *upload)
{
	if (upload->size == 0U) {
		json_put_null(out, "upload");
		return;
	}
	json_put_open(out, "upload", '{');
	json_put_number(out, "size", upload->size);
	json_put_number(out, "received", upload->received);
	digest_put_if(out, "sha256", digest_is_known(upload->sha256),
		      upload->sha256);
	json_put_close(out, '}');
}

void update_write_result(struct text *out, uint32_t code, const char *reason)
{
	if (code == CNA_CODE_NONE) {
		json_put_null(out, "last_result");
		return;
	}
	json_put_open(out, "last_result", '{');
	json_put_bool(out, "ok", update_code_is_ok(code));
	json_put_string(out, "code", update_code_name(code));
	json_put_string(out, "reason", reason);
	json_put_close(out, '}');
}

static void write_expiry(struct text *out, const char *key,
			 const struct report *report, uint64_t ends_us)
{
	put_number_if(out, key, ends_us != CNA_NEVER,
		      report_seconds_until(report, ends_us));
}

static void write_members(struct text *out, const struct report *report)
{
	const struct cna_update_status *update = &report->update;
	const struct cna_boot_report *boot = &update->report;

	json_put_string(out, "state", update_state_name(update->state));
	json_put_string_if(out, "hold_reason",
			   update->hold_reason != CNA_HOLD_NONE,
			   update_hold_reason_name(update->hold_reason));
	json_put_string_if(out, "board", boot->board[0] != '\0', boot->board);
	json_put_number(out, "minimum_version", boot->minimum_version);
	write_running(out, boot);
	update_write_slots(out, boot->slots);
	write_upload(out, &update->upload);
	update_write_result(out, boot->code, boot->reason);
	write_expiry(out, "trial_expires_in_seconds", report,
		     update->trial_ends_us);
	write_expiry(out, "lease_expires_in_seconds", report,
		     update->lease_ends_us);
}

void update_write(struct text *out, const char *key,
		  const struct report *report)
{
	bool enabled = report->update.state != CNA_UPDATE_OFF;

	json_put_open(out, key, '{');
	json_put_number(out, "version", API_VERSION);
	json_put_bool(out, "enabled", enabled);
	if (enabled) {
		write_members(out, report);
	}
	json_put_close(out, '}');
}
