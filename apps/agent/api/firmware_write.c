/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "firmware_write.h"
#include "digest.h"
#include "json_write.h"
#include "metric.h"
#include "update_names.h"
#include "update_write.h"

static const char *slot_of(const struct cna_firmware_report *firmware)
{
	return (firmware->running == CNA_FIRMWARE_RECOVERY)
		       ? "recovery"
		       : update_slot_name(firmware->running);
}

static bool has(const struct cna_firmware_report *firmware, uint32_t flag)
{
	return (firmware->flags & flag) != 0U;
}

static void write_updates(struct text *out,
			  const struct cna_firmware_report *firmware)
{
	json_put_bool(out, "holds_only",
		      has(firmware, CNA_FIRMWARE_HOLDS_ONLY));
	json_put_number(out, "minimum_version", firmware->minimum_version);
	json_put_number(out, "recovery_version", firmware->recovery_version);
	json_put_open(out, "keys", '[');
	for (uint32_t i = 0U; i < firmware->key_count; i++) {
		key_name_put(out, NULL, &firmware->keys[i]);
	}
	json_put_close(out, ']');
	update_write_slots(out, firmware->slots);
	update_write_result(out, firmware->code, firmware->reason);
}

void firmware_write(struct text *out, const char *key,
		    const struct cna_firmware_report *firmware)
{
	if (firmware == NULL) {
		json_put_null(out, key);
		return;
	}
	json_put_open(out, key, '{');
	json_put_string_if(out, "version", firmware->name[0] != '\0',
			   firmware->name);
	digest_put_if(out, "sha256", digest_is_known(firmware->sha256),
		      firmware->sha256);
	json_put_number(out, "security_version", firmware->security_version);
	json_put_string(out, "running_slot", slot_of(firmware));
	json_put_bool(out, "on_trial", has(firmware, CNA_FIRMWARE_ON_TRIAL));
	json_put_bool(out, "updates", has(firmware, CNA_FIRMWARE_UPDATES));
	if (has(firmware, CNA_FIRMWARE_UPDATES)) {
		write_updates(out, firmware);
	}
	json_put_close(out, '}');
}

void firmware_write_metrics(struct text *out,
			    const struct cna_firmware_report *firmware)
{
	if (firmware == NULL) {
		return;
	}
	metric_declare(out, "firmware_info", "gauge", "The running firmware.");
	text_add(out, "cna_firmware_info{version=");
	/* For printable ASCII, a label is quoted as a JSON string is. */
	json_write_string(out, firmware->name);
	text_add(out, ",sha256=\"");
	if (digest_is_known(firmware->sha256)) {
		digest_write(out, firmware->sha256);
	}
	text_add(out, "\",slot=\"%s\"} 1\n", slot_of(firmware));
	metric_gauge(out, "firmware_security_version",
		     "The running firmware's security version.",
		     firmware->security_version);
	if (has(firmware, CNA_FIRMWARE_UPDATES)) {
		metric_gauge(out, "firmware_minimum_version",
			     "The lowest security version of a firmware.",
			     firmware->minimum_version);
		metric_gauge(
			out, "firmware_on_trial",
			"1 if the running firmware awaits its confirmation.",
			has(firmware, CNA_FIRMWARE_ON_TRIAL));
	}
}
