/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The entries, in a ring that is a part of the store. */

#ifndef EVENT_LOG_H
#define EVENT_LOG_H

#include <stdbool.h>
#include <stddef.h>

#include "api/caller.h"

/* So that the longest log fits in an answer. */
#define EVENTS_MAX	128U
#define EVENT_WHAT_SIZE 160U

/* These numbers are stored: add at the end only. */
enum event_kind {
	EVENT_BOOT,
	EVENT_CHANGE,
	EVENT_DEVICE,
	EVENT_FAULT,
	EVENT_GAP,
	EVENT_KINDS
};

/* Stored as it is, before the key, the name and the text. */
struct event_head {
	uint32_t number; /* from 1 */
	uint32_t count;	 /* how many like it this stands for */
	uint32_t boot;
	uint32_t uptime_seconds;
	uint32_t time; /* seconds since 1970, or 0 */
	uint8_t kind;
	uint8_t detail; /* a change's role, or a boot's cause */
	uint8_t name_length;
	uint8_t what_length;
};

struct event {
	struct event_head head;
	uint8_t key[CALLER_KEY_SIZE]; /* stored only for a change */
	char name[CALLER_NAME_SIZE];
	char what[EVENT_WHAT_SIZE];
};

/* The service's failures in this boot that have an entry. */
struct event_failures {
	uint32_t faults;
	uint32_t stalls;
};

/* False if what was stored cannot be read. The log is then empty. */
bool event_log_load(void);

/* Fills in the number, the count and the lengths. The oldest make room. */
void event_log_add(struct event *event);

/* Start with a cursor of 0, for the oldest. False past the newest. */
bool event_log_next(size_t *cursor, struct event *event);

/* A change to them is stored with the next entry. */
struct event_failures *event_log_failures(void);

#endif /* EVENT_LOG_H */
