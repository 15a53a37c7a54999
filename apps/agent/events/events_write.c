/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <cna/device.h>

#include "api/digest.h"
#include "api/json_write.h"
#include "event_log.h"
#include "events_write.h"

#define VERSION 1U

static const char *const kinds[EVENT_KINDS] = {
	[EVENT_BOOT] = "boot",	   [EVENT_CHANGE] = "change",
	[EVENT_DEVICE] = "device", [EVENT_FAULT] = "fault",
	[EVENT_GAP] = "gap",
};

static const char *const causes[] = {
	[CNA_CAUSE_UNKNOWN] = "unknown",   [CNA_CAUSE_POWER_ON] = "power_on",
	[CNA_CAUSE_WATCHDOG] = "watchdog", [CNA_CAUSE_LINUX] = "linux",
	[CNA_CAUSE_MONITOR] = "monitor",
};

static void write_who(struct text *out, const struct event *event)
{
	json_put_open(out, "who", '{');
	json_put_string(out, "name", event->name);
	json_put_string(out, "role",
			role_name((event->head.detail <= ROLE_ADMIN)
					  ? event->head.detail
					  : ROLE_NONE));
	digest_put(out, "key", event->key);
	json_put_close(out, '}');
}

static void write_event(struct text *out, const struct event *event)
{
	const struct event_head *head = &event->head;

	json_put_open(out, NULL, '{');
	json_put_number(out, "number", head->number);
	json_put_string(out, "kind", kinds[head->kind]);
	json_put_number(out, "count", head->count);
	if (head->time != 0U) {
		json_put_number(out, "time", head->time);
	} else {
		json_put_null(out, "time");
	}
	json_put_number(out, "boot", head->boot);
	json_put_number(out, "uptime_seconds", head->uptime_seconds);
	if (head->kind == EVENT_CHANGE) {
		write_who(out, event);
	} else if (head->kind == EVENT_BOOT) {
		json_put_string(out, "cause",
				causes[(head->detail < COUNT_OF(causes))
					       ? head->detail
					       : CNA_CAUSE_UNKNOWN]);
	}
	json_put_string(out, "what", event->what);
	json_put_close(out, '}');
}

/* It stands for the entries that made room, and has the last one's number. */
static void write_overflow(struct text *out, uint32_t count)
{
	json_put_open(out, NULL, '{');
	json_put_number(out, "number", count);
	json_put_string(out, "kind", kinds[EVENT_GAP]);
	json_put_number(out, "count", count);
	json_put_null(out, "time");
	json_put_null(out, "boot");
	json_put_null(out, "uptime_seconds");
	json_put_string(out, "what", "older entries made room for newer ones");
	json_put_close(out, '}');
}

enum http_status events_get(struct exchange *exchange)
{
	struct text *out = &exchange->answer;
	struct event event;
	size_t cursor = 0U;

	json_put_open(out, NULL, '{');
	json_put_number(out, "version", VERSION);
	json_put_open(out, "events", '[');
	for (bool is_first = true; event_log_next(&cursor, &event);
	     is_first = false) {
		if (is_first && (event.head.number > event.head.count)) {
			write_overflow(out,
				       event.head.number - event.head.count);
		}
		write_event(out, &event);
	}
	json_put_close(out, ']');
	json_put_close(out, '}');
	return HTTP_OK;
}
