/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <cna/service.h>

#include "exchange.h"
#include "json_read.h"

/* Whoever sends an option would expect it to have an effect. */
enum http_status exchange_take_no_options(struct exchange *exchange)
{
	static const char *const no_keys[] = { NULL };
	struct json_reader reader;
	struct json_object object;

	if (exchange->body.length == 0U) {
		return HTTP_OK;
	}
	json_start(&reader, exchange->body, &exchange->reason);
	object = json_read_object(&reader, no_keys);
	(void)json_next_member(&reader, &object);
	return json_finish(&reader) ? HTTP_OK : HTTP_BAD_REQUEST;
}

enum http_status exchange_monitor_failed(struct exchange *exchange, int result)
{
	if (result == CNA_E_AGAIN) {
		text_add(
			&exchange->reason,
			"the change is in force, but would not yet outlast a reset: repeat it");
		return HTTP_UNAVAILABLE;
	}
	text_add(&exchange->reason, "the monitor refused with error %d",
		 result);
	return HTTP_INTERNAL_ERROR;
}
