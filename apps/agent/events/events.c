/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <string.h>

#include <cna/device.h>

#include "clock/clock.h"
#include "event_log.h"
#include "events.h"
#include "events_write.h"
#include "store/store.h"

static bool were_lost;

static void add(struct event *event, const char *what)
{
	struct text text = text_in(event->what, sizeof(event->what));
	uint64_t seconds;

	text_add(&text, "%s", what);
	/* Anything else would take six times the room in JSON. */
	text_clean(event->what, sizeof(event->what));
	(void)clock_now(&seconds);
	event->head.time = (uint32_t)seconds;
	event->head.boot = (uint32_t)store_boots();
	event->head.uptime_seconds = (uint32_t)(cna_now_us() / US_PER_SECOND);
	event_log_add(event);
}

static void note(enum event_kind kind, const char *what)
{
	struct event event = { .head.kind = kind };

	add(&event, what);
}

void events_note(const char *what)
{
	note(EVENT_DEVICE, what);
}

void events_note_change(const struct caller *caller, const char *what)
{
	struct event event = { .head = { .kind = EVENT_CHANGE,
					 .detail = caller->role } };

	(void)memcpy(event.key, caller->key, sizeof(event.key));
	(void)memcpy(event.name, caller->name, sizeof(event.name));
	/* Or a power cut would set the clock back to before the change. */
	clock_mark();
	add(&event, what);
}

static const char *describe_boot(enum cna_boot_cause cause)
{
	switch (cause) {
	case CNA_CAUSE_POWER_ON:
		return "booted at power-on";
	case CNA_CAUSE_WATCHDOG:
		return "booted after a watchdog ran out";
	case CNA_CAUSE_LINUX:
		return "booted after Linux reset the board";
	case CNA_CAUSE_MONITOR:
		return "booted after the monitor reset the board";
	default:
		return "booted for an unknown cause";
	}
}

/* It has, if the store was read again after a fault. */
static bool has_this_boot(void)
{
	struct event event;
	size_t cursor = 0U;

	while (event_log_next(&cursor, &event)) {
		if ((event.head.kind != EVENT_GAP) &&
		    (event.head.boot == store_boots())) {
			return true;
		}
	}
	return false;
}

static void note_boot(void)
{
	struct cna_device device = { .boot_cause = CNA_CAUSE_UNKNOWN };
	struct event event = { .head.kind = EVENT_BOOT };

	(void)cna_get_device(&device);
	if (has_this_boot()) {
		note(EVENT_GAP,
		     "a fault spoiled the agent's memory, with any entries that were not stored");
		return;
	}
	if (store_state() == STORE_NONE) {
		note(EVENT_GAP,
		     "the device has no store, so its log starts anew at each boot");
	} else if (store_missed(STORE_EVENTS) &&
		   (device.boot_cause == CNA_CAUSE_MONITOR)) {
		note(EVENT_GAP,
		     "entries were lost at the reset, perhaps with an order to hold, boot, confirm or revert");
	} else if (store_lost(STORE_EVENTS)) {
		note(EVENT_GAP,
		     "entries were lost: they were not stored before a reset, or were damaged");
	}
	*event_log_failures() = (struct event_failures){ 0U, 0U };
	event.head.detail = (uint8_t)device.boot_cause;
	add(&event, describe_boot(device.boot_cause));
}

/* Each has ended a life, so a new life is the time to look. */
static void note_failures(void)
{
	struct event_failures *noted = event_log_failures();
	struct cna_status status;

	if (cna_get_status(&status) != CNA_OK) {
		return;
	}
	while (noted->faults < status.counters[CNA_COUNT_SERVICE_FAULTS]) {
		noted->faults++;
		note(EVENT_FAULT, "the agent faulted, and was restarted");
	}
	while (noted->stalls < status.counters[CNA_COUNT_SERVICE_STALLS]) {
		noted->stalls++;
		note(EVENT_FAULT, "the agent stalled, and was restarted");
	}
}

bool events_were_lost(void)
{
	return were_lost;
}

static void start(void)
{
	were_lost = store_lost(STORE_EVENTS);
	if (!event_log_load()) {
		note(EVENT_GAP, "the stored log could not be read");
	}
	if (store_is_fresh_boot()) {
		note_boot();
	}
	note_failures();
}

/* The log asks the clock for the time, so the clock cannot call the log. */
static uint64_t run(uint64_t now_us)
{
	const char *news = clock_take_news();

	(void)now_us;
	if (news != NULL) {
		events_note(news);
	}
	return CNA_RUN_WHEN_NEEDED;
}

static const struct route routes[] = {
	{ "/v1/events", HTTP_GET, ROLE_VIEWER, events_get, NULL, NULL },
};

const struct duty events_duty = {
	.api = { DUTY_ROUTES(routes) },
	.start = start,
	.run = run,
};
