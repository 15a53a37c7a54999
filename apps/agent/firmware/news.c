/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Every boot repeats the last result, and a firmware that hangs leaves no
 * entry. So the log itself is our memory of what has been told.
 */

#include <string.h>

#include "api/digest.h"
#include "api/image.h"
#include "api/update_names.h"
#include "events/event_log.h"
#include "events/events.h"
#include "firmware/news.h"

#define PREFIX "firmware "

static bool starts_with(const char *text, const char *start)
{
	return strncmp(text, start, strlen(start)) == 0;
}

static bool is_fallback(uint32_t code)
{
	return (code == CNA_CODE_REVERTED) ||
	       (code == CNA_CODE_NOT_CONFIRMED) ||
	       (code == CNA_CODE_SLOT_DAMAGED);
}

static bool is_told(const char *news, bool outdated_by_upload)
{
	struct event event;
	size_t cursor = 0U;
	bool told = false;

	while (event_log_next(&cursor, &event)) {
		if (starts_with(event.what, PREFIX)) {
			told = strcmp(event.what, news) == 0;
		} else if (outdated_by_upload &&
			   starts_with(event.what, IMAGE_FIRMWARE_NOTE)) {
			told = false;
		}
	}
	return told;
}

void news_log(const struct cna_firmware_report *firmware)
{
	char buffer[EVENT_WHAT_SIZE];
	struct text news = text_in(buffer, sizeof(buffer));

	text_add(&news, PREFIX "%s ", firmware->name);
	if ((firmware->flags & CNA_FIRMWARE_ON_TRIAL) != 0U) {
		text_add(&news, "is on trial");
	} else if (firmware->code == CNA_CODE_CONFIRMED) {
		text_add(&news, "is confirmed");
	} else if (is_fallback(firmware->code)) {
		text_add(&news, "runs after a fallback (%s)",
			 update_code_name(firmware->code));
	} else {
		return;
	}
	text_add(&news, ": ");
	digest_write(&news, firmware->sha256);
	if (!is_told(news.data, is_fallback(firmware->code))) {
		events_note(news.data);
	}
}
