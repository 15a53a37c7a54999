/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* A strict parser of HTTP/1.1 requests (RFC 9112) that arrive in any pieces. */

#ifndef HTTP_H
#define HTTP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "digest.h"
#include "http_status.h"
#include "span.h"

/* Both count line endings. Messages quote them, so they have no suffix. */
#define HTTP_LINE_MAX	 1024 /* the request line, or a chunk's size line */
#define HTTP_HEADERS_MAX 8192 /* all headers, or all trailers */

#define HTTP_PATH_SIZE 64U

enum http_method {
	HTTP_GET,
	HTTP_HEAD,
	HTTP_PUT,
	HTTP_POST,
	HTTP_OTHER,
};

extern const char *const http_method_names[HTTP_OTHER];

/* Of a header that only some routes read, and so only they may refuse. */
enum http_presence {
	HTTP_ABSENT,
	HTTP_PRESENT,
	HTTP_MALFORMED, /* or repeated */
};

struct http_range {
	uint64_t first;
	uint64_t length;
	uint64_t total;
};

struct http_request {
	enum http_method method;
	char path[HTTP_PATH_SIZE]; /* empty if it does not fit */
	bool has_query;
	bool is_1_0;
	bool keep_alive;
	bool expects_continue;
	bool from_web_page;
	bool chunked;
	bool has_length;
	enum http_presence range_header;
	struct http_range range; /* not empty, and within its total */
	enum http_presence sha256_header;
	uint8_t sha256[CNA_DIGEST_SIZE]; /* zeros if absent */
};

enum http_event {
	HTTP_MORE,	/* the input is used up */
	HTTP_HEAD_DONE, /* see request */
	HTTP_BODY,	/* see piece */
	HTTP_DONE,	/* call http_start() for the next request */
	HTTP_ERROR,	/* see status and reason; the stream cannot go on */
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
	struct span piece;    /* of the input */
	uint64_t body_length; /* as announced so far; a chunk adds its size */
	enum http_status status;
	const char *reason;

	/* The rest is private. */
	enum http_stage stage;
	size_t stage_size;
	uint64_t data_due;
	size_t line_length; /* may exceed what is kept in line */
	bool after_cr;
	bool has_host;
	bool must_close;
	char line[HTTP_LINE_MAX];
};

void http_start(struct http_parser *parser);

/* Whether more than empty lines have come since http_start(). */
bool http_has_begun(const struct http_parser *parser);

/*
 * Takes input up to the next event. Call again, even if no input is left, until
 * it asks for more. It neither keeps nor limits bodies.
 */
enum http_event http_parse(struct http_parser *parser, struct span *input);

#endif /* HTTP_H */
