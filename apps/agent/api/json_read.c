/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <inttypes.h>
#include <string.h>

#include "json_read.h"

#define END (-1)

static const char byte_order_mark[] = "\xef\xbb\xbf";

void json_fail(struct json_reader *reader, const char *format, ...)
{
	va_list arguments;

	if (reader->failed) {
		return;
	}
	reader->failed = true;
	if (reader->item_number > 0U) {
		text_add(reader->reason, "%s %u: ", reader->item,
			 reader->item_number);
	} else if (reader->item != NULL) {
		text_add(reader->reason, "%s: ", reader->item);
	}
	if (reader->key != NULL) {
		text_add(reader->reason, "%s: ", reader->key);
	}
	va_start(arguments, format);
	text_add_list(reader->reason, format, arguments);
	va_end(arguments);
}

static void expected(struct json_reader *reader, const char *what)
{
	const char *line_start = reader->start;
	unsigned int line = 1U;

	if (reader->failed) {
		return;
	}
	if (reader->rest.length == 0U) {
		json_fail(reader, "expected %s, but the JSON ends", what);
		return;
	}
	for (const char *at = reader->start; at < reader->rest.data; at++) {
		if (*at == '\n') {
			line++;
			line_start = at + 1;
		}
	}
	json_fail(reader, "expected %s at line %u, column %u of the JSON", what,
		  line, (unsigned int)(reader->rest.data - line_start) + 1U);
}

static int peek(const struct json_reader *reader)
{
	if (reader->failed || (reader->rest.length == 0U)) {
		return END;
	}
	return (uint8_t)reader->rest.data[0];
}

static bool is_among(int c, const char *set)
{
	return (c > 0) && (strchr(set, c) != NULL);
}

static int peek_past_space(struct json_reader *reader)
{
	while (is_among(peek(reader), " \t\r\n")) {
		(void)span_take(&reader->rest, 1U);
	}
	return peek(reader);
}

static bool skip_here(struct json_reader *reader, const char *word)
{
	struct span rest = reader->rest;

	if (reader->failed || !span_is(span_take(&rest, strlen(word)), word)) {
		return false;
	}
	reader->rest = rest;
	return true;
}

static bool skip(struct json_reader *reader, const char *word)
{
	(void)peek_past_space(reader);
	return skip_here(reader, word);
}

void json_start(struct json_reader *reader, struct span json,
		struct text *reason)
{
	*reader = (struct json_reader){ .rest = json, .reason = reason };
	(void)skip_here(reader, byte_order_mark);
	reader->start = reader->rest.data;
	if (memchr(json.data, '\0', json.length) != NULL) {
		json_fail(reader,
			  "the JSON has a NUL byte: send UTF-8, not UTF-16");
	}
}

bool json_finish(struct json_reader *reader)
{
	if (peek_past_space(reader) != END) {
		expected(reader, "nothing more");
	}
	return !reader->failed;
}

/* What follows a backslash. */
static uint64_t read_escape(struct json_reader *reader)
{
	struct span rest = reader->rest;
	struct span digits;
	int c = peek(reader);
	uint64_t code;

	if (is_among(c, "\"\\/bfnrt")) {
		(void)span_take(&reader->rest, 1U);
		if (c == 'n') {
			return '\n';
		}
		if (c == 'r') {
			return '\r';
		}
		return is_among(c, "\"\\/") ? (uint64_t)c : '?';
	}
	(void)span_take(&rest, 1U);
	digits = span_take(&rest, 4U);
	if ((c != 'u') || (digits.length != 4U) ||
	    !span_number(digits, 16U, &code)) {
		expected(reader, "an escape");
		return '?';
	}
	reader->rest = rest;
	return code;
}

/* What is neither printable nor among `kept` becomes '?'. */
static struct span read_string(struct json_reader *reader, char *string,
			       size_t size, const char *kept)
{
	size_t length = 0U;

	if (!skip(reader, "\"")) {
		expected(reader, "a string in double quotes");
	}
	while (!reader->failed && !skip_here(reader, "\"")) {
		uint64_t code;

		if (peek(reader) < ' ') {
			expected(reader, "a closing quote");
			break;
		}
		if (length == size - 1U) {
			json_fail(reader, "a string exceeds %zu characters",
				  length);
			break;
		}
		code = (uint8_t)span_take(&reader->rest, 1U).data[0];
		if (code == '\\') {
			code = read_escape(reader);
		}
		if ((code > '~') ||
		    ((code < ' ') && !is_among((int)code, kept))) {
			code = '?';
		}
		string[length++] = (char)code;
	}
	if (reader->failed) {
		length = 0U;
	}
	string[length] = '\0';
	return (struct span){ string, length };
}

struct span json_read_string(struct json_reader *reader)
{
	return read_string(reader, reader->string, sizeof(reader->string), "");
}

struct span json_read_lines(struct json_reader *reader, char *buffer,
			    size_t size)
{
	return read_string(reader, buffer, size, "\r\n");
}

static unsigned int read_one_of(struct json_reader *reader,
				const char *const *words, const char *noun)
{
	struct span string = json_read_string(reader);

	if (reader->failed) {
		return 0U;
	}
	for (unsigned int i = 0U; words[i] != NULL; i++) {
		if (span_is(string, words[i])) {
			return i;
		}
	}
	json_fail(reader, "unknown %s '%s'", noun, string.data);
	for (unsigned int i = 0U; words[i] != NULL; i++) {
		text_add(reader->reason, "%s%s", (i == 0U) ? "; known: " : ", ",
			 words[i]);
	}
	return 0U;
}

unsigned int json_read_word(struct json_reader *reader,
			    const char *const *words)
{
	return read_one_of(reader, words, "value");
}

struct json_object json_read_object(struct json_reader *reader,
				    const char *const *keys)
{
	if (!skip(reader, "{")) {
		expected(reader, "an object");
	}
	return (struct json_object){ .keys = keys, .own_key = reader->key };
}

bool json_next_member(struct json_reader *reader, struct json_object *object)
{
	reader->key = object->own_key;
	if (skip(reader, "}")) {
		return false;
	}
	if ((object->seen != 0U) && !skip(reader, ",")) {
		expected(reader, "',' or '}'");
	}
	object->current = read_one_of(reader, object->keys, "key");
	if (json_has(object, object->current)) {
		json_fail(reader, "repeated key '%s'",
			  object->keys[object->current]);
	}
	object->seen |= 1U << object->current;
	reader->key = object->keys[object->current];
	if (!skip(reader, ":")) {
		expected(reader, "':'");
	}
	return !reader->failed;
}

bool json_has(const struct json_object *object, unsigned int key)
{
	return (object->seen & (1U << key)) != 0U;
}

void json_require(struct json_reader *reader, const struct json_object *object,
		  unsigned int key)
{
	if (!json_has(object, key)) {
		json_fail(reader, "missing key '%s'", object->keys[key]);
	}
}

void json_read_array(struct json_reader *reader)
{
	if (!skip(reader, "[")) {
		expected(reader, "an array");
	}
}

bool json_next_element(struct json_reader *reader, size_t count)
{
	if (skip(reader, "]")) {
		return false;
	}
	if ((count > 0U) && !skip(reader, ",")) {
		expected(reader, "',' or ']'");
	}
	return !reader->failed;
}

bool json_is_string(struct json_reader *reader)
{
	return peek_past_space(reader) == '"';
}

bool json_skip_null(struct json_reader *reader)
{
	return skip(reader, "null");
}

bool json_read_bool(struct json_reader *reader)
{
	if (skip(reader, "true")) {
		return true;
	}
	if (!skip(reader, "false")) {
		expected(reader, "true or false");
	}
	return false;
}

uint64_t json_read_number(struct json_reader *reader, uint64_t least,
			  uint64_t most)
{
	struct span digits;
	uint64_t number;

	(void)peek_past_space(reader);
	digits = (struct span){ reader->rest.data, 0U };
	while (is_among(peek(reader), "0123456789+-.eE")) {
		digits.length += span_take(&reader->rest, 1U).length;
	}
	if (!span_number(digits, 10U, &number) || (number < least) ||
	    (number > most)) {
		json_fail(reader,
			  "must be a whole number from %" PRIu64 " to %" PRIu64,
			  least, most);
	} else if ((digits.length > 1U) && (digits.data[0] == '0')) {
		json_fail(reader, "a JSON number cannot start with 0");
	}
	return reader->failed ? 0U : number;
}
