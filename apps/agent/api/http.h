/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* A strict HTTP/1.1 request parser (RFC 9112) that takes input in any pieces.
 */

#ifndef HTTP_H
#define HTTP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Both count line endings. The second is for all headers and trailers. */
#define HTTP_REQUEST_LINE_MAX 1024U
#define HTTP_HEADERS_MAX      8192U
/* The longest line that is kept. Longer headers can only be skipped. */
#define HTTP_LINE_MAX	      HTTP_REQUEST_LINE_MAX
#define HTTP_PATH_MAX	      64U

enum http_method {
	HTTP_GET,
	HTTP_HEAD,
	HTTP_PUT,
	HTTP_POST,
	HTTP_OTHER,
};

struct http_request {
	enum http_method method;
	char path[HTTP_PATH_MAX]; /* no query; empty if too long to be ours */
	bool is_1_0;
	bool keep_alive;
	bool expects_continue;
	bool from_web_page;
	bool chunked;
	uint64_t length; /* of the body, unless it is chunked */
};

enum http_event_kind {
	HTTP_MORE,	/* the input is used up */
	HTTP_HEAD_DONE, /* the request is filled in */
	HTTP_BODY,	/* data and length are a piece of the input */
	HTTP_DONE,	/* call http_start() for the next request */
	HTTP_ERROR,	/* the stream cannot go on */
};

struct http_event {
	enum http_event_kind kind;
	const uint8_t *data;
	size_t length;
	unsigned int status;
	const char *reason;
};

enum http_stage {
	HTTP_AT_REQUEST_LINE,
	HTTP_AT_HEADER,
	HTTP_AT_DATA,
	HTTP_AT_CHUNK_SIZE,
	HTTP_AT_CHUNK_END,
	HTTP_AT_TRAILER,
	HTTP_AT_END,
};

struct http_parser {
	struct http_request request;
	enum http_stage stage;
	uint64_t data_left;
	size_t section_size;
	size_t line_length;
	bool after_cr;
	bool has_host;
	bool has_length;
	bool must_close;
	char line[HTTP_LINE_MAX];
};

void http_start(struct http_parser *parser);

/* Whether more than empty lines have come since http_start(). */
bool http_has_begun(const struct http_parser *parser);

/*
 * Reads up to the next event, and returns how many bytes that took. Call again,
 * even with no input, until the event is HTTP_MORE. Bodies are not limited
 * here.
 */
size_t http_parse(struct http_parser *parser, const uint8_t *input,
		  size_t length, struct http_event *event);

#endif /* HTTP_H */
