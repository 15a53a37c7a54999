/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* One request and its answer, as a route's handler sees them. */

#ifndef EXCHANGE_H
#define EXCHANGE_H

#include "caller.h"
#include "http_status.h"
#include "span.h"
#include "text.h"

/* How far a streamed body has come. */
struct cursor {
	uint64_t ticket;
	uint32_t offset;
	uint32_t total;
};

/* The answer overwrites the body, so a handler reads all of that first. */
struct exchange {
	struct span body;
	struct text answer;
	struct text reason; /* stands for the answer after an error */
	struct cursor *cursor;
	const struct caller *caller;
	bool reset;
	/* The answer, a JSON object, waits a while and then gains "stored". */
	bool awaits_store;
	/* If that is false, it gains this as "warning" too. It must last. */
	const char *unstored_warning;
};

/* Logs what the caller has changed: "loaded 3 rules". */
void exchange_note(struct exchange *exchange, const char *format, ...)
	LIKE_PRINTF(2);

/* A 400 unless the body is empty or {}. */
enum http_status exchange_take_no_options(struct exchange *exchange);

/* A 403, for a deed that needs more than its route does. */
enum http_status exchange_needs_admin(struct exchange *exchange,
				      const char *deed);

enum http_status exchange_monitor_failed(struct exchange *exchange, int result);

#endif /* EXCHANGE_H */
