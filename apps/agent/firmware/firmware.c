/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <string.h>

#include <cna/lasting.h>
#include <cna/update.h>

#include "api/image.h"
#include "firmware/firmware.h"
#include "firmware/news.h"
#include "messages.h"
#include "refusals.h"
#include "store/seal.h"

#define FLAGS \
	(CNA_FIRMWARE_UPDATES | CNA_FIRMWARE_ON_TRIAL | CNA_FIRMWARE_HOLDS_ONLY)

static CNA_LASTING struct cna_firmware_report last;
static CNA_LASTING digest_t last_digest;

static bool is_known;
static bool is_logged;
/* A message of our topic, good or bad, has come or may have in this boot. */
static bool has_heard;

const struct cna_firmware_report *firmware_get(void)
{
	return is_known ? &last : NULL;
}

static void init(void)
{
	struct cna_status status;

	/* guard: firmware-memory-checked */
	is_known = last_digest == seal_digest(&last, sizeof(last));
	/* An earlier life may have ended before it could keep what it took. */
	/* guard: first-report-per-boot */
	has_heard = (cna_get_status(&status) != CNA_OK) ||
		    (status.counters[CNA_COUNT_SERVICE_RESTARTS] != 0U);
}

static bool is_from_boot_loader(const struct cna_update_status *update)
{
	switch (update->state) {
	case CNA_UPDATE_OFF:
		/* The monitor does not say when Linux starts. */
		return !has_heard;
	case CNA_UPDATE_STARTING:
	case CNA_UPDATE_HOLD:
	case CNA_UPDATE_INSTALLING:
	case CNA_UPDATE_INSTALLED:
		return true;
	default:
		return false;
	}
}

static bool is_valid(const struct cna_firmware_report *report)
{
	return (report->version == CNA_FIRMWARE_REPORT_VERSION) &&
	       (report->running <= CNA_FIRMWARE_RECOVERY) &&
	       ((report->flags & ~FLAGS) == 0U) &&
	       (report->key_count <= CNA_FIRMWARE_KEYS_MAX) &&
	       (report->slots[0].state <= CNA_SLOT_SPARE) &&
	       (report->slots[1].state <= CNA_SLOT_SPARE) &&
	       (report->code < CNA_CODES);
}

static void keep(const struct cna_firmware_report *report)
{
	last = *report;
	text_clean(last.name, sizeof(last.name));
	text_clean(last.reason, sizeof(last.reason));
	last_digest = seal_digest(&last, sizeof(last));
	is_known = true;
}

static void take_report(const uint8_t *message, size_t length)
{
	struct cna_firmware_report report = { 0 };
	struct cna_firmware_answer answer = {
		.topic = CNA_TOPIC_FIRMWARE,
		.version = CNA_FIRMWARE_REPORT_VERSION,
	};
	struct cna_update_status update;
	bool is_genuine = (cna_update_get_status(&update) == CNA_OK) &&
			  /* guard: firmware-reporter */
			  is_from_boot_loader(&update);

	has_heard = true;
	if (length == sizeof(report)) {
		(void)memcpy(&report, message, length);
	}
	if (!is_genuine || !is_valid(&report)) {
		refusals_count(REFUSAL_MESSAGE_TOPIC);
		return;
	}
	keep(&report);

	answer.id = report.id;
	answer.upload_is_firmware = (update.state == CNA_UPDATE_INSTALLING) &&
				    /* guard: firmware-from-admin */
				    image_is_firmware(&update.upload);
	(void)messages_send(&answer, sizeof(answer));
}

/* Not with the report, which can come before the log is loaded. */
static uint64_t run(uint64_t now_us)
{
	(void)now_us;
	if (is_known && !is_logged) {
		is_logged = true;
		news_log(&last);
	}
	return CNA_RUN_WHEN_NEEDED;
}

const struct duty firmware_duty = {
	.init = init,
	.run = run,
	.topic = CNA_TOPIC_FIRMWARE,
	.take_message = take_report,
	.listens_early = true,
};
