/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* One connection: a request is read, then answered, then the next is read. */

#include <assert.h>
#include <string.h>

#include "api.h"
#include "json_write.h"
#include "keeper.h"
#include "report.h"

static const char *phrase_of(enum http_status status)
{
	switch (status) {
	case HTTP_OK:
		return "OK";
	case HTTP_ACCEPTED:
		return "Accepted";
	case HTTP_BAD_REQUEST:
		return "Bad Request";
	case HTTP_FORBIDDEN:
		return "Forbidden";
	case HTTP_NOT_FOUND:
		return "Not Found";
	case HTTP_METHOD_NOT_ALLOWED:
		return "Method Not Allowed";
	case HTTP_REQUEST_TIMEOUT:
		return "Request Timeout";
	case HTTP_CONFLICT:
		return "Conflict";
	case HTTP_LENGTH_REQUIRED:
		return "Length Required";
	case HTTP_CONTENT_TOO_LARGE:
		return "Content Too Large";
	case HTTP_URI_TOO_LONG:
		return "URI Too Long";
	case HTTP_EXPECTATION_FAILED:
		return "Expectation Failed";
	case HTTP_HEADERS_TOO_LARGE:
		return "Request Header Fields Too Large";
	case HTTP_UNAVAILABLE:
		return "Service Unavailable";
	case HTTP_INTERNAL_ERROR:
		break;
	}
	return "Internal Server Error";
}

static char *body_of(struct api_connection *connection)
{
	return &connection->buffer[API_ANSWER_HEAD_MAX];
}

/* Outputs a head, and then that much of the body. */
static void output(struct api_connection *connection, const char *head,
		   size_t body_length)
{
	size_t length = strlen(head);

	connection->output_start = API_ANSWER_HEAD_MAX - length;
	connection->output_end = API_ANSWER_HEAD_MAX + body_length;
	(void)memcpy(&connection->buffer[connection->output_start], head,
		     length);
}

static void start_request(struct api_connection *connection)
{
	http_start(&connection->parser);
	connection->route = NULL;
	connection->body_length = 0U;
}

static void answer(struct api_connection *connection, enum http_status status,
		   const char *content_type, struct text *body)
{
	const struct http_request *request = &connection->parser.request;
	char buffer[API_ANSWER_HEAD_MAX];
	struct text head = text_in(buffer, sizeof(buffer));

	if (body->data[body->length - 1U] != '\n') {
		text_add(body, "\n");
	}
	text_add(&head,
		 "HTTP/1.1 %u %s\r\n"
		 "Content-Type: %s\r\n"
		 "Content-Length: %zu\r\n"
		 "Cache-Control: no-store\r\n"
		 "X-Content-Type-Options: nosniff\r\n",
		 (unsigned int)status, phrase_of(status), content_type,
		 body->length);
	if (status == HTTP_METHOD_NOT_ALLOWED) {
		text_add(&head, "Allow: ");
		route_list_methods(request->path, &head);
		text_add(&head, "\r\n");
	}
	if (connection->closing) {
		text_add(&head, "Connection: close\r\n");
	} else if (request->is_1_0) {
		text_add(&head, "Connection: keep-alive\r\n");
	}
	text_add(&head, "\r\n");

	/* No peer can make an answer longer than the largest that is tested. */
	assert(!head.truncated && !body->truncated);
	output(connection, head.data,
	       (request->method == HTTP_HEAD) ? 0U : body->length);
	start_request(connection);
}

static void answer_error(struct api_connection *connection,
			 enum http_status status, const char *reason)
{
	struct text body = text_in(body_of(connection), API_BODY_MAX);

	if (status < HTTP_INTERNAL_ERROR) {
		report_count_refused_request();
	}
	json_put_open(&body, NULL, '{');
	json_put_string(&body, "error", reason);
	json_put_close(&body, '}');
	answer(connection, status, JSON_TYPE, &body);
}

/* For a request that is not read to its end, so that no other can follow. */
static void give_up(struct api_connection *connection, enum http_status status,
		    const char *reason)
{
	connection->closing = true;
	answer_error(connection, status, reason);
}

/* All that can be held against a request before its body has come. */
static enum http_status admit(const struct api_connection *connection,
			      struct text *reason)
{
	const struct http_request *request = &connection->parser.request;

	if (connection->caller.role == ROLE_NONE) {
		text_add(reason,
			 "this certificate has been revoked, or has expired");
		return HTTP_FORBIDDEN;
	}
	if (connection->route == NULL) {
		return route_explain(request->path, reason);
	}
	/* guard: role-needed */
	if (connection->caller.role < connection->route->role) {
		text_add(
			reason,
			"this needs the role %s, and the certificate counts as %s",
			role_name(connection->route->role),
			role_name(connection->caller.role));
		if (connection->caller.is_demoted) {
			text_add(
				reason,
				" while the trust list is lost: an admin must run `cna trust confirm`");
		}
		return HTTP_FORBIDDEN;
	}
	if (connection->route->method == HTTP_GET) {
		return HTTP_OK;
	}
	/* A browser lends the operator's certificate to any page that asks. */
	if (request->from_web_page) {
		text_add(
			reason,
			"a web page may not command the device: the request has an Origin header");
		return HTTP_FORBIDDEN;
	}
	if (request->has_query) {
		text_add(reason, "a command takes no query string");
		return HTTP_BAD_REQUEST;
	}
	return HTTP_OK;
}

static const struct sink *sink_of(const struct api_connection *connection)
{
	return (connection->route != NULL) ? connection->route->sink : NULL;
}

/* Goes by what the peer has announced, without waiting for it. */
static enum http_status check_size(const struct api_connection *connection,
				   struct text *reason)
{
	if ((sink_of(connection) != NULL) ||
	    (connection->parser.body_length <= API_BODY_MAX)) {
		return HTTP_OK;
	}
	/* An image with the wrong method or path is not too large. */
	if (connection->route == NULL) {
		return admit(connection, reason);
	}
	text_add(reason, "the body exceeds %u bytes", API_BODY_MAX);
	return HTTP_CONTENT_TOO_LARGE;
}

static enum http_status on_head(struct api_connection *connection,
				struct exchange *exchange)
{
	const struct http_parser *parser = &connection->parser;
	bool waits = parser->request.expects_continue &&
		     (parser->request.chunked || (parser->body_length != 0U));
	const struct sink *sink = sink_of(connection);
	enum http_status status = HTTP_OK;

	/* Any other body is read first, so that the connection can go on. */
	if (waits || (sink != NULL)) {
		status = admit(connection, &exchange->reason);
	}
	if ((status == HTTP_OK) && (sink != NULL)) {
		status = sink->open(exchange, parser);
	}
	if ((status == HTTP_OK) && waits) {
		output(connection, "HTTP/1.1 100 Continue\r\n\r\n", 0U);
	}
	return status;
}

static enum http_status on_body(struct api_connection *connection,
				struct exchange *exchange)
{
	const struct sink *sink = sink_of(connection);
	struct span piece = connection->parser.piece;

	if (sink != NULL) {
		/* Again, since a revocation must end an upload too. */
		enum http_status status = admit(connection, &exchange->reason);

		exchange->body = piece;
		return (status == HTTP_OK) ? sink->write(exchange) : status;
	}
	(void)memcpy(body_of(connection) + connection->body_length, piece.data,
		     piece.length);
	connection->body_length += piece.length;
	return HTTP_OK;
}

/* Gives the answer that waits for the store, if its time has come. */
static void settle(struct api_connection *connection)
{
	struct api_wait *wait = &connection->wait;
	enum keeping keeping = keeper_get()->progress(wait->ticket);

	if ((keeping == KEEPING_SOON) && (cna_now_us() < wait->ends_us)) {
		return;
	}
	wait->is_on = false;
	/* In place of the object's closing brace. */
	wait->body.length--;
	json_put_bool(&wait->body, "stored", keeping == KEEPING_DONE);
	if ((keeping != KEEPING_DONE) && (wait->warning != NULL)) {
		json_put_string(&wait->body, "warning", wait->warning);
	}
	json_put_close(&wait->body, '}');
	answer(connection, wait->status, JSON_TYPE, &wait->body);
}

static void on_done(struct api_connection *connection,
		    struct exchange *exchange)
{
	enum http_status status = admit(connection, &exchange->reason);

	if (status == HTTP_OK) {
		status = connection->route->handle(exchange);
	}
	connection->reset = exchange->reset;
	connection->closing = exchange->reset ||
			      !connection->parser.request.keep_alive ||
			      (connection->caller.role == ROLE_NONE);
	if (status >= HTTP_BAD_REQUEST) {
		answer_error(connection, status, exchange->reason.data);
	} else if (exchange->awaits_store) {
		connection->wait = (struct api_wait){
			.is_on = true,
			.status = status,
			.body = exchange->answer,
			.warning = exchange->unstored_warning,
			.ticket = keeper_get()->ticket(),
			.ends_us = cna_now_us() + API_STORE_WAIT_US,
		};
		settle(connection);
	} else {
		const char *type = connection->route->content_type;

		answer(connection, status, (type != NULL) ? type : JSON_TYPE,
		       &exchange->answer);
	}
}

static void on_event(struct api_connection *connection, enum http_event event)
{
	const struct http_request *request = &connection->parser.request;
	char reason[API_REASON_SIZE];
	struct exchange exchange = {
		.body = { body_of(connection), connection->body_length },
		.answer = text_in(body_of(connection), API_BODY_MAX),
		.reason = text_in(reason, sizeof(reason)),
		.cursor = &connection->cursor,
		.caller = &connection->caller,
	};
	enum http_status status;

	if (event == HTTP_HEAD_DONE) {
		connection->route = route_find(request->path, request->method);
	}
	status = check_size(connection, &exchange.reason);
	if (status == HTTP_OK) {
		if (event == HTTP_HEAD_DONE) {
			status = on_head(connection, &exchange);
		} else if (event == HTTP_BODY) {
			status = on_body(connection, &exchange);
		} else if (event == HTTP_DONE) {
			on_done(connection, &exchange);
		}
	}
	if (status != HTTP_OK) {
		give_up(connection, status, reason);
	}
}

static bool is_listening(const struct api_connection *connection)
{
	return !connection->closing && !connection->wait.is_on &&
	       (connection->output_start == connection->output_end);
}

/* Reads until the input is used up, or there is something to say. */
static void advance(struct api_connection *connection)
{
	struct http_parser *parser = &connection->parser;
	enum http_event event = HTTP_BODY;

	while ((event != HTTP_MORE) && is_listening(connection)) {
		event = http_parse(parser, &connection->unread);
		if (event == HTTP_ERROR) {
			give_up(connection, parser->status, parser->reason);
		} else {
			on_event(connection, event);
		}
	}
}

void api_init(api_describe_fn *describe_transport)
{
	report_init(describe_transport);
}

void api_open(struct api_connection *connection)
{
	start_request(connection);
	connection->unread = (struct span){ connection->input, 0U };
	connection->output_start = 0U;
	connection->output_end = 0U;
	connection->closing = false;
	connection->reset = false;
	connection->wait.is_on = false;
	connection->caller = (struct caller){ .role = ROLE_NONE };
}

void api_identify(struct api_connection *connection,
		  const struct caller *caller)
{
	connection->caller = *caller;
}

void api_poll(struct api_connection *connection)
{
	if (connection->wait.is_on) {
		settle(connection);
	}
}

enum api_state api_state(const struct api_connection *connection)
{
	if (connection->output_start != connection->output_end) {
		return API_ANSWERING;
	}
	if (connection->wait.is_on) {
		return API_WAITING;
	}
	if (connection->closing) {
		return API_FINISHED;
	}
	return http_has_begun(&connection->parser) ? API_READING : API_IDLE;
}

size_t api_input(struct api_connection *connection, uint8_t **bytes)
{
	*bytes = (uint8_t *)connection->input;
	return is_listening(connection) ? sizeof(connection->input) : 0U;
}

void api_received(struct api_connection *connection, size_t length)
{
	if (length > 0U) {
		assert(is_listening(connection) &&
		       (length <= sizeof(connection->input)));
		connection->unread = (struct span){ connection->input, length };
		advance(connection);
	}
}

size_t api_output(const struct api_connection *connection,
		  const uint8_t **bytes)
{
	*bytes = (const uint8_t *)&connection->buffer[connection->output_start];
	return connection->output_end - connection->output_start;
}

void api_sent(struct api_connection *connection, size_t length)
{
	assert(length <= connection->output_end - connection->output_start);
	connection->output_start += length;
	advance(connection);
}

void api_time_out(struct api_connection *connection)
{
	if (api_state(connection) == API_READING) {
		give_up(connection, HTTP_REQUEST_TIMEOUT,
			"the request did not arrive in time");
	}
	connection->closing = true;
}

bool api_wants_reset(const struct api_connection *connection)
{
	return connection->reset;
}
