/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * A strict JSON reader (RFC 8259) that its caller leads through a known shape,
 * so it needs neither a tree nor recursion. The first failure writes its reason
 * and sticks: after it, every read returns 0, false or an empty string.
 */

#ifndef JSON_READ_H
#define JSON_READ_H

#include "span.h"
#include "text.h"

#define JSON_STRING_MAX 64U

struct json_reader {
	struct span rest;
	const char *start;
	bool failed;
	struct text *reason;
	/* Where we are, for the reason: "ITEM[ NUMBER]: KEY: ...". */
	const char *item;
	unsigned int item_number;
	const char *key;
	char string[JSON_STRING_MAX + 1U];
};

struct json_object {
	const char *const *keys; /* at most 32, then NULL */
	uint32_t seen;
	unsigned int current; /* an index into keys */
	const char *own_key;
};

void json_start(struct json_reader *reader, struct span json,
		struct text *reason);

/* Whether all went well, and nothing follows. */
bool json_finish(struct json_reader *reader);

void json_fail(struct json_reader *reader, const char *format, ...)
	LIKE_PRINTF(2);

/* Call json_next_member(), and read its value, until that returns false. */
struct json_object json_read_object(struct json_reader *reader,
				    const char *const *keys);
bool json_next_member(struct json_reader *reader, struct json_object *object);
bool json_has(const struct json_object *object, unsigned int key);
void json_require(struct json_reader *reader, const struct json_object *object,
		  unsigned int key);

/* Likewise, with the number of elements read so far. */
void json_read_array(struct json_reader *reader);
bool json_next_element(struct json_reader *reader, size_t count);

bool json_is_string(struct json_reader *reader);
bool json_skip_null(struct json_reader *reader);
bool json_read_bool(struct json_reader *reader);
uint64_t json_read_number(struct json_reader *reader, uint64_t least,
			  uint64_t most);

/*
 * Terminated, and valid until the next read. Nothing that the agent knows has
 * other than printable ASCII, so all else becomes '?' and can be quoted safely.
 */
struct span json_read_string(struct json_reader *reader);

/* Likewise, but into the caller's buffer, and with its line ends. */
struct span json_read_lines(struct json_reader *reader, char *buffer,
			    size_t size);

/* The index of a string among the words, which end with NULL. */
unsigned int json_read_word(struct json_reader *reader,
			    const char *const *words);

#endif /* JSON_READ_H */
