/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "api/digest.h"
#include "api/json_read.h"
#include "request.h"

enum key {
	VERSION,
	SHA256,
	RELEASE,
	EXPIRES_IN_SECONDS,
	QUARANTINE,
	TAKE_OVER,
	/* These are ignored, so that an answer can be sent back. */
	OPERATOR,
	STORED,
};

static const char *const keys[] = {
	[VERSION] = "version",
	[SHA256] = "sha256",
	[RELEASE] = "release",
	[EXPIRES_IN_SECONDS] = "expires_in_seconds",
	[QUARANTINE] = "quarantine",
	[TAKE_OVER] = "take_over",
	[OPERATOR] = "operator",
	[STORED] = "stored",
	NULL,
};

static void read_member(struct json_reader *reader, enum key key,
			struct claim_request *request)
{
	switch (key) {
	case VERSION:
		(void)json_read_number(reader, CLAIM_API_VERSION,
				       CLAIM_API_VERSION);
		break;
	case SHA256:
		request->has_sha256 = true;
		if (!json_skip_null(reader) &&
		    !digest_read(json_read_string(reader), request->sha256)) {
			json_fail(reader, "must be 64 hexadecimal digits");
		}
		break;
	case RELEASE:
		request->has_release = true;
		request->release = json_read_bool(reader);
		break;
	case EXPIRES_IN_SECONDS:
		request->seconds = (uint32_t)json_read_number(
			reader, 0U, CLAIM_SECONDS_MAX);
		break;
	case QUARANTINE:
		request->quarantine = json_read_bool(reader);
		break;
	case TAKE_OVER:
		request->take_over = json_read_bool(reader);
		break;
	case OPERATOR:
		if (!json_skip_null(reader)) {
			(void)json_read_string(reader);
		}
		break;
	case STORED:
		(void)json_read_bool(reader);
		break;
	}
}

bool claim_request_read(struct exchange *exchange,
			struct claim_request *request)
{
	struct json_reader reader;
	struct json_object object;

	*request = (struct claim_request){ .seconds = CLAIM_SECONDS };
	if (exchange->body.length == 0U) {
		return true;
	}
	json_start(&reader, exchange->body, &exchange->reason);
	object = json_read_object(&reader, keys);
	while (json_next_member(&reader, &object)) {
		read_member(&reader, (enum key)object.current, request);
	}
	return json_finish(&reader);
}
