/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * The agent's HTTP server, as its transport sees it. It trusts what it is told
 * of the caller, so open a connection only after authenticating the peer.
 */

#ifndef API_H
#define API_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "routes.h"
#include "transport.h"

/* Of a request's body and then of its answer's, which share a buffer. */
#define API_BODY_MAX	    65536U
#define API_ANSWER_HEAD_MAX 320U
/* Less than a TLS record, since each seat has one. */
#define API_INPUT_SIZE	    4096U
#define API_REASON_SIZE	    512U
#define API_STORE_WAIT_US   2000000U

enum api_state {
	API_IDLE,      /* between requests */
	API_READING,   /* part of a request has arrived */
	API_ANSWERING, /* api_output() has bytes */
	API_FINISHED,  /* deliver what was output, then close */
	API_WAITING,   /* for the store: call api_poll() */
};

struct api_wait {
	bool is_on;
	enum http_status status;
	struct text body;
	const char *warning;
	uint64_t ticket;
	uint64_t ends_us;
};

/* The transport only provides the memory. */
struct api_connection {
	struct http_parser parser;
	const struct route *route;
	struct cursor cursor;
	struct caller caller;
	struct api_wait wait;
	bool closing;
	bool reset;
	struct span unread; /* of input */
	size_t output_start;
	size_t output_end;
	size_t body_length;
	char input[API_INPUT_SIZE];
	char buffer[API_ANSWER_HEAD_MAX + API_BODY_MAX];
};

/* Call this and keeper_init() before the first connection. */
void api_init(api_describe_fn *describe_transport);

void api_open(struct api_connection *connection);

/* Until this, all is refused. Call it again whenever the role may have changed.
 */
void api_identify(struct api_connection *connection,
		  const struct caller *caller);

void api_poll(struct api_connection *connection);
enum api_state api_state(const struct api_connection *connection);

/*
 * Where the peer's next bytes go, and how many fit: none while answering or
 * finished. api_received() may carry out one request.
 */
size_t api_input(struct api_connection *connection, uint8_t **bytes);
void api_received(struct api_connection *connection, size_t length);

/*
 * The next bytes for the peer, which stay put until api_sent() takes any number
 * of them. Taking the last may carry out one pipelined request.
 */
size_t api_output(const struct api_connection *connection,
		  const uint8_t **bytes);
void api_sent(struct api_connection *connection, size_t length);

/* Finishes the connection. A request that has begun is first answered 408. */
void api_time_out(struct api_connection *connection);

/*
 * True once a reset is accepted, and its answer is then the last. The transport
 * calls cna_reset_board() when that is delivered, or shortly after if it cannot
 * be.
 */
bool api_wants_reset(const struct api_connection *connection);

#endif /* API_H */
