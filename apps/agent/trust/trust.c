/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <inttypes.h>

#include "api/json_write.h"
#include "api/metric.h"
#include "changes.h"
#include "credentials.h"
#include "events/events.h"
#include "in_force.h"
#include "list_json.h"
#include "store/store.h"
#include "trust.h"

#define REVISIONS_PER_BOOT 1000000U

static void start(void)
{
	in_force_load();
	if (in_force()->lost && store_is_fresh_boot()) {
		events_note(
			"the trust list may lack a change: operators count as viewers");
	}
}

static enum http_status get(struct exchange *exchange)
{
	list_write(&exchange->answer, in_force());
	return HTTP_OK;
}

/* Higher also than any that a reset has lost, which someone may still hold. */
static uint64_t next_revision(void)
{
	uint64_t first = store_boots() * REVISIONS_PER_BOOT;

	return (in_force()->revision < first) ? first
					      : in_force()->revision + 1U;
}

static bool may_change(struct exchange *exchange, const struct trust_list *list)
{
	/* guard: stale-list */
	if (list->revision < in_force()->revision) {
		text_add(&exchange->reason,
			 "the list has changed since revision %" PRIu64
			 ": read it again",
			 list->revision);
		return false;
	}
	/* guard: lock-out */
	if (credentials_role_under(list, exchange->caller) != ROLE_ADMIN) {
		text_add(
			&exchange->reason,
			"that would lock you out: ask an admin who would still be one afterwards");
		return false;
	}
	return true;
}

static enum http_status put(struct exchange *exchange)
{
	struct trust_list list = { 0 };

	if (!list_read(exchange->body, &list, &exchange->reason)) {
		return HTTP_BAD_REQUEST;
	}
	if (store_state() == STORE_NONE) {
		text_add(
			&exchange->reason,
			"this device has no store, so a reset would undo the change");
		return HTTP_CONFLICT;
	}
	if (changes_between(in_force(), &list, NULL) != 0U) {
		if (!may_change(exchange, &list)) {
			return HTTP_CONFLICT;
		}
		(void)changes_between(in_force(), &list, exchange);
		list.revision = next_revision();
		in_force_replace(&list);
	}
	exchange->awaits_store = true;
	return get(exchange);
}

static void write_status(struct text *out)
{
	json_put_open(out, "trust", '{');
	json_put_number(out, "revision", in_force()->revision);
	json_put_bool(out, "lost", in_force()->lost);
	json_put_close(out, '}');
}

static void write_metrics(struct text *out)
{
	metric_gauge(out, "trust_lost",
		     "Whether the trust list may lack a change.",
		     in_force()->lost);
}

static const struct route routes[] = {
	{ .path = "/v1/trust",
	  .method = HTTP_GET,
	  .role = ROLE_VIEWER,
	  .handle = get },
	{ .path = "/v1/trust",
	  .method = HTTP_PUT,
	  .role = ROLE_ADMIN,
	  .handle = put },
};

const struct duty trust_duty = {
	.api = { DUTY_ROUTES(routes), .write_status = write_status,
		 .write_metrics = write_metrics },
	.start = start,
};
