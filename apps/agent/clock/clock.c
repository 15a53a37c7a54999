/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * SNVS's RTC counts seconds from when it got power. The store holds a mark: the
 * time at one of its readings. The clock loses the time between the last stored
 * mark and the end of a power cut, and is otherwise right. It is never ahead.
 * If the RTC stands still, the system counter counts from the mark instead.
 */

#include <assert.h>
#include <inttypes.h>
#include <string.h>

#include <cna/device.h>

#include "api/json_read.h"
#include "api/json_write.h"
#include "api/metric.h"
#include "clock.h"
#include "store/store.h"

#define VERSION		    1U
#define MARK_PERIOD_SECONDS 3600U
/* Far more than two crystals drift apart between two marks. */
#define LAG_MAX_SECONDS	    5U
#define LOOK_PERIOD_US	    (10ULL * US_PER_SECOND)

enum {
	KEY_VERSION,
	KEY_TIME,
	KEY_STORED
};

static const char *const keys[] = {
	[KEY_VERSION] = "version",
	[KEY_TIME] = "time",
	[KEY_STORED] = "stored",
	NULL,
};

/* As stored. */
static struct {
	uint8_t version;
	uint8_t reserved[3];
	uint32_t uptime; /* in seconds. Each boot makes a mark of its own. */
	uint64_t time;	 /* 0: not set */
	uint64_t rtc;
} mark;

static_assert(sizeof(mark) <= STORE_CLOCK_MAX, "the mark must fit its part");

static bool has_rtc_lagged;
static const char *news;

/* A reading that fails leaves the clock where it was. */
static uint64_t read_rtc(void)
{
	static uint64_t highest;
	struct cna_device device;

	if ((cna_get_device(&device) == CNA_OK) &&
	    (device.rtc_seconds > highest)) {
		highest = device.rtc_seconds;
	}
	return highest;
}

static uint32_t uptime(void)
{
	return (uint32_t)(cna_now_us() / US_PER_SECOND);
}

static uint64_t time_by_rtc(uint64_t rtc)
{
	/* guard: clock-floor */
	if (rtc < mark.rtc) {
		/* It has started again since the mark. */
		return mark.time + rtc;
	}
	return mark.time + (rtc - mark.rtc);
}

static uint64_t time_at(uint64_t rtc)
{
	uint64_t by_rtc = time_by_rtc(rtc);
	uint64_t by_counter = mark.time + (uptime() - mark.uptime);

	/* guard: clock-rtc-watched */
	if (!has_rtc_lagged && (by_counter > by_rtc + LAG_MAX_SECONDS)) {
		has_rtc_lagged = true;
		news = "the RTC stands still: the system counter carries the clock in this boot";
	}
	return has_rtc_lagged ? by_counter : by_rtc;
}

static void move_mark(uint64_t time, uint64_t rtc)
{
	mark.version = VERSION;
	mark.uptime = uptime();
	mark.time = time;
	mark.rtc = rtc;
}

static void set_mark(uint64_t time, uint64_t rtc)
{
	move_mark(time, rtc);
	store_put(STORE_CLOCK, &mark, sizeof(mark));
}

bool clock_now(uint64_t *seconds)
{
	*seconds = (mark.time != 0U) ? time_at(read_rtc()) : 0U;
	return mark.time != 0U;
}

void clock_mark(void)
{
	if (mark.time != 0U) {
		uint64_t rtc = read_rtc();

		set_mark(time_at(rtc), rtc);
	}
}

const char *clock_take_news(void)
{
	const char *taken = news;

	news = NULL;
	return taken;
}

static void start(void)
{
	struct store_bytes stored = store_get(STORE_CLOCK);
	uint64_t rtc = read_rtc();

	if ((stored.size == sizeof(mark)) && (stored.bytes[0] == VERSION)) {
		(void)memcpy(&mark, stored.bytes, sizeof(mark));
	}
	if (mark.time != 0U) {
		if (store_is_fresh_boot()) {
			set_mark(time_by_rtc(rtc), rtc);
		}
		return;
	}
	/* Only to watch the RTC by. */
	move_mark(0U, rtc);
	if (store_lost(STORE_CLOCK)) {
		news = "lost a change to the clock: it is not set, so no certificate expires";
		store_put(STORE_CLOCK, "", 0U);
	}
}

static uint64_t run(uint64_t now_us)
{
	static uint64_t due_us;
	uint64_t rtc;

	if (now_us < due_us) {
		return CNA_RUN_WHEN_NEEDED;
	}
	due_us = now_us + LOOK_PERIOD_US;
	rtc = read_rtc();
	if (time_at(rtc) < mark.time + MARK_PERIOD_SECONDS) {
		return CNA_RUN_WHEN_NEEDED;
	}
	if (mark.time != 0U) {
		clock_mark();
	} else {
		move_mark(0U, rtc);
	}
	return CNA_RUN_WHEN_NEEDED;
}

static void write_time(struct text *out)
{
	uint64_t now;

	if (clock_now(&now)) {
		json_put_number(out, keys[KEY_TIME], now);
	} else {
		json_put_null(out, keys[KEY_TIME]);
	}
}

static enum http_status get(struct exchange *exchange)
{
	json_put_open(&exchange->answer, NULL, '{');
	json_put_number(&exchange->answer, keys[KEY_VERSION], VERSION);
	write_time(&exchange->answer);
	json_put_close(&exchange->answer, '}');
	return HTTP_OK;
}

/* Null reads as 0. */
static bool read_time(struct exchange *exchange, uint64_t *time)
{
	struct json_reader reader;
	struct json_object object;

	*time = 0U;
	json_start(&reader, exchange->body, &exchange->reason);
	object = json_read_object(&reader, keys);
	while (json_next_member(&reader, &object)) {
		if (object.current == KEY_VERSION) {
			(void)json_read_number(&reader, VERSION, VERSION);
		} else if (object.current == KEY_STORED) {
			(void)json_read_bool(&reader);
		} else if (!json_skip_null(&reader)) {
			*time = json_read_number(&reader, CLOCK_EARLIEST,
						 CLOCK_LATEST);
		}
	}
	json_require(&reader, &object, KEY_TIME);
	return json_finish(&reader);
}

static unsigned int days_in(unsigned int year, unsigned int month)
{
	static const uint8_t days[] = { 31, 28, 31, 30, 31, 30,
					31, 31, 30, 31, 30, 31 };
	bool is_leap = ((year % 4U) == 0U) &&
		       (((year % 100U) != 0U) || ((year % 400U) == 0U));

	return days[month] + ((is_leap && (month == 1U)) ? 1U : 0U);
}

static void note_date(struct exchange *exchange, uint64_t time)
{
	unsigned int day = (unsigned int)(time / 86400U);
	unsigned int second = (unsigned int)(time % 86400U);
	unsigned int year = 1970U;
	unsigned int month = 0U;

	while (day >= days_in(year, month)) {
		day -= days_in(year, month);
		month = (month + 1U) % 12U;
		year += (month == 0U) ? 1U : 0U;
	}
	exchange_note(exchange,
		      "set the clock to %u-%02u-%02u %02u:%02u:%02u UTC", year,
		      month + 1U, day + 1U, second / 3600U,
		      (second / 60U) % 60U, second % 60U);
}

static enum http_status put(struct exchange *exchange)
{
	uint64_t time;
	uint64_t before;

	if (!read_time(exchange, &time)) {
		return HTTP_BAD_REQUEST;
	}
	if (store_state() == STORE_NONE) {
		text_add(
			&exchange->reason,
			"this device has no store, so a reset would unset its clock");
		return HTTP_CONFLICT;
	}
	/* guard: clock-lock-out */
	if (time > exchange->caller->expires) {
		text_add(
			&exchange->reason,
			"that would lock you out: your certificate has expired by then");
		return HTTP_CONFLICT;
	}
	if (time == 0U) {
		exchange_note(exchange, "unset the clock");
	} else if (!clock_now(&before)) {
		note_date(exchange, time);
	} else {
		exchange_note(exchange, "set the clock %s by %" PRIu64 " s",
			      (time < before) ? "back" : "forward",
			      (time < before) ? before - time : time - before);
	}
	set_mark(time, read_rtc());
	exchange->awaits_store = true;
	return get(exchange);
}

static void write_status(struct text *out)
{
	json_put_open(out, "clock", '{');
	write_time(out);
	json_put_close(out, '}');
}

static void write_metrics(struct text *out)
{
	uint64_t now;

	metric_gauge(out, "clock_set", "Whether certificates can expire.",
		     clock_now(&now));
	if (now != 0U) {
		metric_gauge(out, "clock_time_seconds",
			     "The device's time, since 1970.", now);
	}
}

static const struct route routes[] = {
	{ .path = "/v1/clock",
	  .method = HTTP_GET,
	  .role = ROLE_VIEWER,
	  .handle = get },
	{ .path = "/v1/clock",
	  .method = HTTP_PUT,
	  .role = ROLE_ADMIN,
	  .handle = put },
};

const struct duty clock_duty = {
	.api = { DUTY_ROUTES(routes), .write_status = write_status,
		 .write_metrics = write_metrics },
	.start = start,
	.run = run,
};
