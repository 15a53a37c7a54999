/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "custody.h"
#include "json_read.h"
#include "json_write.h"
#include "quarantine.h"

enum {
	ENABLED,
	EXPIRES_IN_SECONDS,
	/* These are ignored, so that an answer can be sent back. */
	REASON,
	STORED,
	WARNING,
};

static const char *const keys[] = {
	[ENABLED] = "enabled", [EXPIRES_IN_SECONDS] = "expires_in_seconds",
	[REASON] = "reason",   [STORED] = "stored",
	[WARNING] = "warning", NULL,
};

const char *quarantine_reason(const struct report *report)
{
	if (report->quarantine_reason != NULL) {
		return report->quarantine_reason;
	}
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

struct order {
	bool enabled;
	uint32_t seconds; /* 0: it has no end */
};

static bool read_order(struct exchange *exchange, struct order *order)
{
	struct json_reader reader;
	struct json_object object;

	json_start(&reader, exchange->body, &exchange->reason);
	object = json_read_object(&reader, keys);
	while (json_next_member(&reader, &object)) {
		if (object.current == ENABLED) {
			order->enabled = json_read_bool(&reader);
		} else if (object.current == STORED) {
			(void)json_read_bool(&reader);
		} else if (json_skip_null(&reader)) {
			continue;
		} else if ((object.current == REASON) ||
			   (object.current == WARNING)) {
			(void)json_read_string(&reader);
		} else {
			order->seconds = (uint32_t)json_read_number(&reader, 1U,
								    UINT32_MAX);
		}
	}
	json_require(&reader, &object, ENABLED);
	if (!order->enabled && (order->seconds != 0U)) {
		json_fail(
			&reader,
			"expires_in_seconds: only a quarantine can expire, not a release");
	}
	return json_finish(&reader);
}

static int give_order(const struct order *order)
{
	const struct policy_custody *custody = custody_of_policy();

	if (order->enabled && (order->seconds == 0U)) {
		return cna_set_quarantine(CNA_NEVER);
	}
	/* The monitor would let Linux go, now or at the expiry. */
	/* guard: no-release-without-rules */
	if ((custody != NULL) && custody->recalls_lost_rules()) {
		return CNA_E_DENIED;
	}
	return cna_set_quarantine(
		order->enabled ? (cna_now_us() +
				  ((uint64_t)order->seconds * US_PER_SECOND))
			       : 0U);
}

static void note_order(struct exchange *exchange, const struct order *order)
{
	if (!order->enabled) {
		exchange_note(exchange, "released Linux");
	} else if (order->seconds == 0U) {
		exchange_note(exchange, "quarantined Linux");
	} else {
		exchange_note(exchange, "quarantined Linux for %u s",
			      order->seconds);
	}
}

enum http_status quarantine_put(struct exchange *exchange)
{
	const struct policy_custody *custody = custody_of_policy();
	struct order order = { 0 };
	int result;

	if (!read_order(exchange, &order)) {
		return HTTP_BAD_REQUEST;
	}
	result = give_order(&order);
	if (result == CNA_E_DENIED) {
		text_add(
			&exchange->reason,
			"a reset lost the firewall's rules: first load a set, or clear it");
		return HTTP_CONFLICT;
	}
	if ((result == CNA_OK) || (result == CNA_E_AGAIN)) {
		if (custody != NULL) {
			custody->keep_quarantine();
			exchange->awaits_store = true;
			if (!order.enabled &&
			    custody->has_stored_quarantine()) {
				exchange->unstored_warning =
					"a power cut brings back the quarantine that is stored";
			}
		}
		note_order(exchange, &order);
	}
	if (result != CNA_OK) {
		return exchange_monitor_failed(exchange, result);
	}
	return quarantine_get(exchange);
}
