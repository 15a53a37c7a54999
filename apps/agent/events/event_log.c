/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <string.h>

#include "event_log.h"
#include "store/store.h"

#define VERSION	  1U
#define HEAD_SIZE 24U
#define RING_SIZE (STORE_EVENTS_MAX - HEAD_SIZE)
/* Further ones share an entry, so a loop of reboots or faults pushes none out.
 */
#define ALIKE_MAX 8U
/* In a full log, a longer run without a change keeps only its two ends. */
#define RUN_MAX	  32U
#define RUN_HEAD  16U
#define RUN_TAIL  8U

/* A ring, so that an entry changes few of the store's blocks. */
static struct {
	uint8_t version;
	uint8_t entries;
	uint8_t alike; /* how many of the newest are alike */
	uint8_t reserved;
	uint16_t start;
	uint16_t used;
	uint32_t newest; /* its offset from start */
	uint32_t last_number;
	struct event_failures failures;
	uint8_t ring[RING_SIZE];
} log;

_Static_assert(sizeof(log) == STORE_EVENTS_MAX, "it is the whole part");

static void read_ring(size_t *offset, void *to, size_t size)
{
	for (size_t i = 0U; i < size; i++) {
		((uint8_t *)to)[i] =
			log.ring[(log.start + *offset + i) % RING_SIZE];
	}
	*offset += size;
}

static void append(const void *from, size_t size)
{
	for (size_t i = 0U; i < size; i++) {
		log.ring[(log.start + log.used) % RING_SIZE] =
			((const uint8_t *)from)[i];
		log.used++;
	}
}

static size_t key_size(const struct event_head *head)
{
	return (head->kind == EVENT_CHANGE) ? CALLER_KEY_SIZE : 0U;
}

static size_t size_of(const struct event_head *head)
{
	return sizeof(*head) + key_size(head) + head->name_length +
	       head->what_length;
}

bool event_log_next(size_t *cursor, struct event *event)
{
	const struct event_head *head = &event->head;
	size_t at = *cursor;

	(void)memset(event, 0, sizeof(*event));
	read_ring(&at, &event->head, sizeof(event->head));
	if ((*cursor + size_of(head) > log.used) ||
	    (head->kind >= EVENT_KINDS) ||
	    (head->name_length >= sizeof(event->name)) ||
	    (head->what_length >= sizeof(event->what))) {
		return false;
	}
	read_ring(&at, event->key, key_size(head));
	read_ring(&at, event->name, head->name_length);
	read_ring(&at, event->what, head->what_length);
	*cursor = at;
	return true;
}

static bool is_whole(void)
{
	struct event event;
	size_t cursor = 0U;
	size_t entries = 0U;

	if ((log.version != VERSION) || (log.used > RING_SIZE)) {
		return false;
	}
	while (event_log_next(&cursor, &event)) {
		entries++;
	}
	return (cursor == log.used) && (entries == log.entries) &&
	       (entries <= EVENTS_MAX);
}

bool event_log_load(void)
{
	struct store_bytes part = store_get(STORE_EVENTS);

	if ((part.size != 0U) && (part.size <= sizeof(log))) {
		(void)memcpy(&log, part.bytes, part.size);
		if (is_whole()) {
			return true;
		}
	}
	(void)memset(&log, 0, sizeof(log));
	log.version = VERSION;
	return part.size == 0U;
}

static void drop_oldest(void)
{
	struct event_head head;
	size_t at = 0U;

	read_ring(&at, &head, sizeof(head));
	log.start = (uint16_t)((log.start + size_of(&head)) % RING_SIZE);
	log.used -= (uint16_t)size_of(&head);
	log.entries--;
}

/* Takes the newest entry's place, if that ends a long run of its like. */
static void join_newest(struct event *event)
{
	struct event newest;
	size_t cursor = log.newest;

	if (!event_log_next(&cursor, &newest) ||
	    (event->head.kind == EVENT_CHANGE) ||
	    (newest.head.kind != event->head.kind) ||
	    (strcmp(newest.what, event->what) != 0)) {
		log.alike = 1U;
	} else if (log.alike < ALIKE_MAX) {
		log.alike++;
	} else {
		event->head.count += newest.head.count;
		log.used = (uint16_t)log.newest;
		log.entries--;
	}
}

static void append_event(const struct event *event)
{
	const struct event_head *head = &event->head;

	log.newest = log.used;
	append(head, sizeof(*head));
	append(event->key, key_size(head));
	append(event->name, head->name_length);
	append(event->what, head->what_length);
	log.entries++;
}

/* How many entries follow the last change, from where. 0 if there is none. */
static size_t find_run(size_t *start)
{
	struct event event;
	size_t cursor = 0U;
	size_t length = 0U;

	*start = 0U;
	while (event_log_next(&cursor, &event)) {
		length++;
		if (event.head.kind == EVENT_CHANGE) {
			*start = cursor;
			length = 0U;
		}
	}
	return (*start != 0U) ? length : 0U;
}

/* Linux can cause boots at will, and must not push operators' entries out. */
static void fold_run(void)
{
	static struct event tail[RUN_TAIL];
	struct event gap = {
		.what = "boots, faults and the device's own entries made room"
	};
	struct event event;
	size_t cursor;
	size_t length = find_run(&cursor);
	size_t end = cursor;
	uint32_t count = 0U;

	if (length <= RUN_MAX) {
		return;
	}
	for (size_t i = 0U; event_log_next(&cursor, &event); i++) {
		if (i < RUN_HEAD) {
			end = cursor;
		} else if (i < length - RUN_TAIL) {
			gap.head = event.head;
			count += event.head.count;
		} else {
			tail[i - (length - RUN_TAIL)] = event;
		}
	}
	gap.head.kind = EVENT_GAP;
	gap.head.count = count;
	gap.head.detail = 0U;
	gap.head.what_length = (uint8_t)strlen(gap.what);
	log.used = (uint16_t)end;
	log.entries -= (uint8_t)(length - RUN_HEAD);
	append_event(&gap);
	for (size_t i = 0U; i < RUN_TAIL; i++) {
		append_event(&tail[i]);
	}
}

static bool lacks_room(const struct event_head *head)
{
	return (log.entries == EVENTS_MAX) ||
	       (log.used + size_of(head) > RING_SIZE);
}

void event_log_add(struct event *event)
{
	struct event_head *head = &event->head;
	size_t end;

	log.last_number++;
	head->number = log.last_number;
	head->count = 1U;
	head->name_length = (uint8_t)strlen(event->name);
	head->what_length = (uint8_t)strlen(event->what);
	join_newest(event);
	if (lacks_room(head)) {
		fold_run();
	}
	while (lacks_room(head)) {
		drop_oldest();
	}
	append_event(event);

	/* Each boot reads all of the part, so a young log keeps it short. */
	end = (log.start == 0U) ? log.used : RING_SIZE;
	store_put(STORE_EVENTS, &log, HEAD_SIZE + end);
}

struct event_failures *event_log_failures(void)
{
	return &log.failures;
}
