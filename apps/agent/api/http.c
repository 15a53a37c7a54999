/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <string.h>

#include "http.h"

#define QUOTE(text)  #text
#define BYTES(macro) QUOTE(macro) " bytes"

#define DEL 0x7fU

const char *const http_method_names[HTTP_OTHER] = {
	[HTTP_GET] = "GET",
	[HTTP_HEAD] = "HEAD",
	[HTTP_PUT] = "PUT",
	[HTTP_POST] = "POST",
};

static enum http_event refuse(struct http_parser *parser,
			      enum http_status status, const char *reason)
{
	parser->status = status;
	parser->reason = reason;
	return HTTP_ERROR;
}

static enum http_event malformed(struct http_parser *parser, const char *reason)
{
	return refuse(parser, HTTP_BAD_REQUEST, reason);
}

static void enter(struct http_parser *parser, enum http_stage stage)
{
	parser->stage = stage;
	parser->stage_size = 0U;
}

static bool is_token(struct span span)
{
	static const char delimiters[] = "\"(),/:;<=>?@[\\]{}";

	for (size_t i = 0U; i < span.length; i++) {
		uint8_t c = (uint8_t)span.data[i];

		if ((c <= ' ') || (c >= DEL) ||
		    (strchr(delimiters, c) != NULL)) {
			return false;
		}
	}
	return span.length > 0U;
}

static bool read_target(struct http_request *request, struct span target)
{
	struct span path;
	struct span scheme;

	(void)span_cut(&target, '?', &path);
	request->has_query = target.length > 0U;

	/* A server must accept a whole URL too (RFC 9112, 3.2.2). */
	if ((path.length == 0U) || (path.data[0] != '/')) {
		(void)span_cut(&path, ':', &scheme);
		if (!(span_is_any_case(scheme, "https") ||
		      span_is_any_case(scheme, "http")) ||
		    !span_is(span_take(&path, 2U), "//")) {
			return false;
		}
		while ((path.length > 0U) && (path.data[0] != '/')) {
			(void)span_take(&path, 1U);
		}
	}
	if (path.length < sizeof(request->path)) {
		(void)memcpy(request->path, path.data, path.length);
	}
	return true;
}

static enum http_event read_request_line(struct http_parser *parser,
					 struct span line)
{
	struct http_request *request = &parser->request;
	struct span method;
	struct span target;
	uint64_t minor;

	if (line.length == 0U) {
		return HTTP_MORE;
	}
	if (!span_cut(&line, ' ', &method) || !is_token(method) ||
	    !span_cut(&line, ' ', &target) ||
	    !span_is(span_take(&line, strlen("HTTP/")), "HTTP/")) {
		return malformed(
			parser,
			"the request line must be like GET /v1/status HTTP/1.1");
	}
	for (enum http_method known = HTTP_GET; known < HTTP_OTHER; known++) {
		if (span_is(method, http_method_names[known])) {
			request->method = known;
		}
	}
	if (!span_is(span_take(&line, 2U), "1.") || (line.length != 1U) ||
	    !span_number(line, 10U, &minor)) {
		return malformed(parser,
				 "the version must be HTTP/1.1 or HTTP/1.0");
	}
	if (!read_target(request, target)) {
		return malformed(parser, "the path must start with a slash");
	}
	request->is_1_0 = minor == 0U;
	request->keep_alive = !request->is_1_0;
	enter(parser, HTTP_AT_HEADER);
	return HTTP_MORE;
}

static enum http_event read_host(struct http_parser *parser, struct span value)
{
	(void)value;
	if (parser->has_host) {
		return malformed(parser, "the Host header is repeated");
	}
	parser->has_host = true;
	return HTTP_MORE;
}

static enum http_event read_length(struct http_parser *parser,
				   struct span value)
{
	uint64_t length;

	if (!span_number(value, 10U, &length)) {
		return malformed(parser,
				 "Content-Length must be a decimal number");
	}
	if (parser->request.has_length && (length != parser->data_due)) {
		return malformed(parser, "two Content-Length headers disagree");
	}
	parser->request.has_length = true;
	parser->data_due = length;
	return HTTP_MORE;
}

static enum http_event read_coding(struct http_parser *parser,
				   struct span value)
{
	if (!span_is_any_case(value, "chunked") || parser->request.chunked ||
	    parser->request.is_1_0) {
		return malformed(
			parser,
			"Transfer-Encoding can only be chunked, once, in HTTP/1.1");
	}
	parser->request.chunked = true;
	return HTTP_MORE;
}

static enum http_event read_connection(struct http_parser *parser,
				       struct span value)
{
	struct span option;

	while (value.length > 0U) {
		(void)span_cut(&value, ',', &option);
		if (span_is_any_case(span_trim(option), "close")) {
			parser->must_close = true;
		}
		if (span_is_any_case(span_trim(option), "keep-alive")) {
			parser->request.keep_alive = true;
		}
	}
	return HTTP_MORE;
}

static enum http_event read_expect(struct http_parser *parser,
				   struct span value)
{
	if (!span_is_any_case(value, "100-continue")) {
		return refuse(parser, HTTP_EXPECTATION_FAILED,
			      "Expect can only be 100-continue");
	}
	parser->request.expects_continue = !parser->request.is_1_0;
	return HTTP_MORE;
}

static enum http_event read_origin(struct http_parser *parser,
				   struct span value)
{
	(void)value;
	parser->request.from_web_page = true;
	return HTTP_MORE;
}

static void note_header(enum http_presence *presence, bool well_formed)
{
	*presence = (well_formed && (*presence == HTTP_ABSENT))
			    ? HTTP_PRESENT
			    : HTTP_MALFORMED;
}

static bool cut_number(struct span *span, char separator, uint64_t *number)
{
	struct span digits;

	return span_cut(span, separator, &digits) &&
	       span_number(digits, 10U, number);
}

/* "bytes FIRST-LAST/TOTAL" (RFC 9110, 14.4). */
static enum http_event read_range(struct http_parser *parser, struct span value)
{
	struct http_range *range = &parser->request.range;
	struct span unit;
	uint64_t last = 0U;
	bool well_formed = span_cut(&value, ' ', &unit) &&
			   span_is_any_case(unit, "bytes") &&
			   cut_number(&value, '-', &range->first) &&
			   cut_number(&value, '/', &last) &&
			   span_number(value, 10U, &range->total) &&
			   (range->first <= last) && (last < range->total);

	range->length = last - range->first + 1U;
	note_header(&parser->request.range_header, well_formed);
	return HTTP_MORE;
}

static enum http_event read_sha256(struct http_parser *parser,
				   struct span value)
{
	note_header(&parser->request.sha256_header,
		    digest_read(value, parser->request.sha256));
	return HTTP_MORE;
}

static const struct header {
	const char *name;
	enum http_event (*read)(struct http_parser *parser, struct span value);
} headers[] = {
	{ "cna-sha256", read_sha256 },
	{ "connection", read_connection },
	{ "content-length", read_length },
	{ "content-range", read_range },
	{ "expect", read_expect },
	{ "host", read_host },
	{ "origin", read_origin },
	{ "transfer-encoding", read_coding },
	{ NULL, NULL },
};

/* A header or a trailer. Only headers have any effect. */
static enum http_event read_field(struct http_parser *parser, struct span line)
{
	const struct header *header = headers;
	struct span name;

	if (!span_cut(&line, ':', &name) || !is_token(name)) {
		return malformed(
			parser,
			"a header must be like Name: value, on one line");
	}
	while ((header->name != NULL) &&
	       !span_is_any_case(name, header->name)) {
		header++;
	}
	if ((header->name == NULL) || (parser->stage == HTTP_AT_TRAILER)) {
		return HTTP_MORE;
	}
	if (parser->line_length > sizeof(parser->line)) {
		return refuse(parser, HTTP_HEADERS_TOO_LARGE,
			      "a header that the agent reads exceeds " BYTES(
				      HTTP_LINE_MAX));
	}
	return header->read(parser, span_trim(line));
}

static enum http_event end_head(struct http_parser *parser)
{
	struct http_request *request = &parser->request;

	if (!parser->has_host && !request->is_1_0) {
		return malformed(parser, "HTTP/1.1 needs a Host header");
	}
	if (request->has_length && request->chunked) {
		return malformed(
			parser,
			"Content-Length and Transfer-Encoding exclude each other");
	}
	if (parser->must_close) {
		request->keep_alive = false;
	}
	parser->body_length = parser->data_due;
	if (request->chunked) {
		enter(parser, HTTP_AT_CHUNK_SIZE);
	} else {
		enter(parser,
		      (parser->data_due > 0U) ? HTTP_AT_DATA : HTTP_AT_END);
	}
	return HTTP_HEAD_DONE;
}

static enum http_event read_chunk_size(struct http_parser *parser,
				       struct span line)
{
	struct span size;
	uint64_t length;

	(void)span_cut(&line, ';', &size);
	if (!span_number(span_trim(size), 16U, &length)) {
		return malformed(parser, "a chunk's size must be hexadecimal");
	}
	if (__builtin_add_overflow(parser->body_length, length,
				   &parser->body_length)) {
		parser->body_length = UINT64_MAX;
	}
	parser->data_due = length;
	enter(parser, (length > 0U) ? HTTP_AT_DATA : HTTP_AT_TRAILER);
	return HTTP_MORE;
}

static enum http_event read_line(struct http_parser *parser, struct span line)
{
	switch (parser->stage) {
	case HTTP_AT_REQUEST_LINE:
		return read_request_line(parser, line);
	case HTTP_AT_HEADER:
		return (line.length > 0U) ? read_field(parser, line)
					  : end_head(parser);
	case HTTP_AT_CHUNK_SIZE:
		return read_chunk_size(parser, line);
	case HTTP_AT_CHUNK_END:
		enter(parser, HTTP_AT_CHUNK_SIZE);
		return HTTP_MORE;
	default:
		if (line.length > 0U) {
			return read_field(parser, line);
		}
		enter(parser, HTTP_AT_END);
		return HTTP_MORE;
	}
}

static enum http_event end_line(struct http_parser *parser)
{
	struct span line = { parser->line, sizeof(parser->line) };
	enum http_event event;

	/* Only the head's lines may end in a bare LF (RFC 9112, 2.2 and 7.1).
	 */
	if (!parser->after_cr && parser->stage != HTTP_AT_REQUEST_LINE &&
	    parser->stage != HTTP_AT_HEADER) {
		return malformed(parser,
				 "a chunked body's lines must end in CRLF");
	}
	event = read_line(parser, span_take(&line, parser->line_length));
	parser->line_length = 0U;
	parser->after_cr = false;
	return event;
}

static enum http_event check_size(struct http_parser *parser)
{
	if ((parser->stage == HTTP_AT_HEADER) ||
	    (parser->stage == HTTP_AT_TRAILER)) {
		if (parser->stage_size > HTTP_HEADERS_MAX) {
			return refuse(
				parser, HTTP_HEADERS_TOO_LARGE,
				"the headers exceed " BYTES(HTTP_HEADERS_MAX));
		}
		return HTTP_MORE;
	}
	if (parser->stage_size <= HTTP_LINE_MAX) {
		return HTTP_MORE;
	}
	if (parser->stage == HTTP_AT_REQUEST_LINE) {
		return refuse(parser, HTTP_URI_TOO_LONG,
			      "the request line exceeds " BYTES(HTTP_LINE_MAX));
	}
	return malformed(parser,
			 "a chunk's size line exceeds " BYTES(HTTP_LINE_MAX));
}

static enum http_event read_byte(struct http_parser *parser, uint8_t byte)
{
	parser->stage_size++;
	if (check_size(parser) == HTTP_ERROR) {
		return HTTP_ERROR;
	}
	if (byte == '\n') {
		return end_line(parser);
	}
	if (parser->after_cr) {
		return malformed(parser, "a CR must be followed by LF");
	}
	if (byte == '\r') {
		parser->after_cr = true;
		return HTTP_MORE;
	}
	if (parser->stage == HTTP_AT_CHUNK_END) {
		return malformed(parser, "a chunk is longer than its size");
	}
	if (((byte < ' ') && (byte != '\t')) || (byte == DEL)) {
		return malformed(parser, "a line has a control character");
	}
	if (parser->line_length < sizeof(parser->line)) {
		parser->line[parser->line_length] = (char)byte;
	}
	parser->line_length++;
	return HTTP_MORE;
}

static enum http_event read_data(struct http_parser *parser, struct span *input)
{
	parser->piece = span_take(input, parser->data_due);
	parser->data_due -= parser->piece.length;
	if (parser->data_due == 0U) {
		enter(parser, parser->request.chunked ? HTTP_AT_CHUNK_END
						      : HTTP_AT_END);
	}
	return HTTP_BODY;
}

void http_start(struct http_parser *parser)
{
	(void)memset(parser, 0, offsetof(struct http_parser, line));
	parser->request.method = HTTP_OTHER;
	enter(parser, HTTP_AT_REQUEST_LINE);
}

bool http_has_begun(const struct http_parser *parser)
{
	return (parser->stage != HTTP_AT_REQUEST_LINE) ||
	       (parser->line_length > 0U);
}

enum http_event http_parse(struct http_parser *parser, struct span *input)
{
	enum http_event event = HTTP_MORE;

	while (event == HTTP_MORE) {
		if (parser->stage == HTTP_AT_END) {
			return HTTP_DONE;
		}
		if (input->length == 0U) {
			break;
		}
		if (parser->stage == HTTP_AT_DATA) {
			return read_data(parser, input);
		}
		event = read_byte(parser,
				  (uint8_t)span_take(input, 1U).data[0]);
	}
	return event;
}
