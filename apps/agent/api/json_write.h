/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Appends JSON to a text, commas included. Inside an array the key is NULL. */

#ifndef JSON_WRITE_H
#define JSON_WRITE_H

#include "text.h"

/* Starts a member, whose value the caller adds. */
void json_put_key(struct text *out, const char *key);

/* The bracket is '{' or '[', and then '}' or ']'. */
void json_put_open(struct text *out, const char *key, char bracket);
void json_put_close(struct text *out, char bracket);

void json_put_null(struct text *out, const char *key);
void json_put_bool(struct text *out, const char *key, bool value);
void json_put_number(struct text *out, const char *key, uint64_t value);
void json_put_string(struct text *out, const char *key, const char *value);
/* Or null. */
void json_put_string_if(struct text *out, const char *key, bool known,
			const char *value);

/* The value alone, with its quotes. */
void json_write_string(struct text *out, const char *value);

#endif /* JSON_WRITE_H */
