/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "json_read.h"
#include "json_write.h"
#include "quarantine.h"

enum {
	ENABLED,
	EXPIRES_IN_SECONDS
};

static const char *const keys[] = {
	[ENABLED] = "enabled",
	[EXPIRES_IN_SECONDS] = "expires_in_seconds",
	NULL,
};

const char *quarantine_reason(const struct report *report)
{
	switch ((enum cna_quarantine)report->status.quarantine) {
	case CNA_QUARANTINE_OFF:
		break;
	case CNA_QUARANTINE_REQUESTED:
		return "requested";
	case CNA_QUARANTINE_AFTER_RESET:
		return "after_reset";
	case CNA_QUARANTINE_AT_BOOT:
		return "at_boot";
	case CNA_QUARANTINE_FOR_STORE:
		return "for_store";
	}
	return NULL;
}

bool quarantine_seconds_left(const struct report *report, uint64_t *seconds)
{
	uint64_t ends_us = report->status.quarantine_ends_us;

	*seconds = report_seconds_until(report, ends_us);
	return (quarantine_reason(report) != NULL) && (ends_us != CNA_NEVER);
}

void quarantine_write(struct text *out, const char *key,
		      const struct report *report)
{
	const char *reason = quarantine_reason(report);
	uint64_t seconds;

	json_put_open(out, key, '{');
	json_put_bool(out, keys[ENABLED], reason != NULL);
	if (reason != NULL) {
		json_put_string(out, "reason", reason);
	} else {
		json_put_null(out, "reason");
	}
	if (quarantine_seconds_left(report, &seconds)) {
		json_put_number(out, keys[EXPIRES_IN_SECONDS], seconds);
	} else {
		json_put_null(out, keys[EXPIRES_IN_SECONDS]);
	}
	json_put_close(out, '}');
}

enum http_status quarantine_get(struct exchange *exchange)
{
	struct report report;
	int result = report_take(&report);

	if (result != CNA_OK) {
		return exchange_monitor_failed(exchange, result);
	}
	quarantine_write(&exchange->answer, NULL, &report);
	return HTTP_OK;
}

enum http_status quarantine_put(struct exchange *exchange)
{
	struct json_reader reader;
	struct json_object object;
	uint64_t ends_us = CNA_NEVER;
	bool enabled = false;
	int result;

	json_start(&reader, exchange->body, &exchange->reason);
	object = json_read_object(&reader, keys);
	while (json_next_member(&reader, &object)) {
		if (object.current == ENABLED) {
			enabled = json_read_bool(&reader);
		} else if (!json_skip_null(&reader)) {
			ends_us = cna_now_us() +
				  US_PER_SECOND * json_read_number(&reader, 1U,
								   UINT32_MAX);
		}
	}
	json_require(&reader, &object, ENABLED);
	if (!enabled && (ends_us != CNA_NEVER)) {
		json_fail(
			&reader,
			"expires_in_seconds: only a quarantine can expire, not a release");
	}
	if (!json_finish(&reader)) {
		return HTTP_BAD_REQUEST;
	}

	result = cna_set_quarantine(enabled ? ends_us : 0U);
	if (result == CNA_E_DENIED) {
		text_add(
			&exchange->reason,
			"a reset lost the firewall's rules: first load a set, or clear it");
		return HTTP_CONFLICT;
	}
	if (result != CNA_OK) {
		return exchange_monitor_failed(exchange, result);
	}
	return quarantine_get(exchange);
}
