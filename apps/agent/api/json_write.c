/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <inttypes.h>

#include "json_write.h"

void json_put_key(struct text *out, const char *key)
{
	if ((out->length > 0U) && (out->data[out->length - 1U] != '{') &&
	    (out->data[out->length - 1U] != '[')) {
		text_add(out, ",");
	}
	if (key != NULL) {
		text_add(out, "\"%s\":", key);
	}
}

void json_put_open(struct text *out, const char *key, char bracket)
{
	json_put_key(out, key);
	text_add(out, "%c", bracket);
}

void json_put_close(struct text *out, char bracket)
{
	text_add(out, "%c", bracket);
}

void json_put_null(struct text *out, const char *key)
{
	json_put_key(out, key);
	text_add(out, "null");
}

void json_put_bool(struct text *out, const char *key, bool value)
{
	json_put_key(out, key);
	text_add(out, "%s", value ? "true" : "false");
}

void json_put_number(struct text *out, const char *key, uint64_t value)
{
	json_put_key(out, key);
	text_add(out, "%" PRIu64, value);
}

void json_write_string(struct text *out, const char *value)
{
	text_add(out, "\"");
	for (const char *at = value; *at != '\0'; at++) {
		unsigned int c = (uint8_t)*at;

		if ((c == '"') || (c == '\\')) {
			text_add(out, "\\%c", *at);
		} else if ((c < ' ') || (c > '~')) {
			text_add(out, "\\u%04x", c);
		} else {
			text_add(out, "%c", *at);
		}
	}
	text_add(out, "\"");
}

void json_put_string(struct text *out, const char *key, const char *value)
{
	json_put_key(out, key);
	json_write_string(out, value);
}

void json_put_string_if(struct text *out, const char *key, bool known,
			const char *value)
{
	if (known) {
		json_put_string(out, key, value);
	} else {
		json_put_null(out, key);
	}
}
