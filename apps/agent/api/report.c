/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "counters.h"
#include "custody.h"
#include "report.h"

static api_describe_fn *describe;
static uint64_t refused_requests;

void report_init(api_describe_fn *describe_transport)
{
	describe = describe_transport;
	refused_requests = 0U;
}

void report_count_refused_request(void)
{
	refused_requests++;
}

int report_take(struct report *report)
{
	int result = cna_get_status(&report->status);

	if (result == CNA_OK) {
		result = cna_update_get_status(&report->update);
	}
	if (result != CNA_OK) {
		return result;
	}
	report->quarantine_reason = NULL;
	if (custody_of_policy() != NULL) {
		custody_of_policy()->amend(report);
	}
	report->update.report.board[CNA_BOARD_NAME_SIZE - 1U] = '\0';
	report->update.report.reason[CNA_REASON_SIZE - 1U] = '\0';
	/* After the status, so that no event in it lies in the future. */
	report->now_us = cna_now_us();
	report->endpoint = cna_get_endpoint();
	report->transport = (struct api_transport){ 0 };
	describe(&report->transport);
	return CNA_OK;
}

const struct cna_firmware_report *report_firmware(void)
{
	struct api_transport transport = { 0 };

	describe(&transport);
	return transport.firmware;
}

bool report_refusal(const struct report *report, size_t index,
		    struct api_refusal *refusal)
{
	size_t skip = index;

	for (size_t i = 0U; i < counter_rows; i++) {
		if (counters[i].group != GROUP_REFUSALS) {
			continue;
		}
		if (skip == 0U) {
			refusal->kind = counters[i].name;
			refusal->count =
				report->status.counters[counters[i].index];
			return true;
		}
		skip--;
	}
	if (skip < report->transport.refusal_kinds) {
		*refusal = report->transport.refusals[skip];
		return true;
	}
	refusal->kind = "http_request";
	refusal->count = refused_requests;
	return skip == report->transport.refusal_kinds;
}

bool report_has_checked(const struct report *report, uint32_t protection)
{
	const struct api_lockdown *lockdown = &report->transport.lockdown;

	switch (protection) {
	case CNA_PROTECT_PADS:
		return lockdown->pads;
	case CNA_PROTECT_WATCHDOG:
		return lockdown->watchdog_seconds != 0U;
	default:
		return true;
	}
}

uint64_t report_seconds_until(const struct report *report, uint64_t ends_us)
{
	if (ends_us <= report->now_us) {
		return 0U;
	}
	return (ends_us - report->now_us - 1U) / US_PER_SECOND + 1U;
}

bool report_linux_silent_us(const struct report *report, uint64_t *us)
{
	uint64_t moved_us = report->status.linux_moved_us;

	*us = (report->now_us > moved_us) ? (report->now_us - moved_us) : 0U;
	return moved_us != CNA_NEVER;
}
