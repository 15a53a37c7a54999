/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <cna/service.h>

#include "exchange.h"
#include "json_read.h"
#include "keeper.h"

#define NOTE_SIZE 160U

void exchange_note(struct exchange *exchange, const char *format, ...)
{
	char buffer[NOTE_SIZE];
	struct text what = text_in(buffer, sizeof(buffer));
	va_list arguments;

	va_start(arguments, format);
	text_add_list(&what, format, arguments);
	va_end(arguments);
	keeper_get()->note(exchange->caller, what.data);
}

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

enum http_status exchange_needs_admin(struct exchange *exchange,
				      const char *deed)
{
	text_add(&exchange->reason,
		 "%s needs the role %s, and the certificate has the role %s",
		 deed, role_name(ROLE_ADMIN),
		 role_name(exchange->caller->role));
	return HTTP_FORBIDDEN;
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
