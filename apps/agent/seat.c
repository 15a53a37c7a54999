/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "api/api.h"
#include "peers.h"
#include "refusals.h"
#include "seat.h"

/* Reads and writes in one turn. Each is at most one TLS record. */
#define TRANSFERS_MAX 32U

struct seat {
	bool taken;
	bool timed_out;
	size_t received; /* since the last progress */
	struct api_connection api;
	uint8_t ring[LARGE_WINDOW];
};

static struct seat seats[SEATS_MAX];

static void note_progress(struct connection *connection, uint64_t now_us)
{
	peers_note_operator(&connection->stream);
	connection->seat->received = 0U;
	connection->since_us = now_us;
	if (!connection->seat->timed_out) {
		connection->deadline_us = now_us + IDLE_TIMEOUT_US;
	}
}

void seat_take(struct connection *connection, uint64_t now_us)
{
	struct seat *seat = seats;

	while (seat->taken) {
		seat++;
		LWIP_ASSERT("a seat is free", seat != &seats[SEATS_MAX]);
	}
	seat->taken = true;
	seat->timed_out = false;
	api_open(&seat->api);
	connection->seat = seat;
	stream_widen(&connection->stream, seat->ring);
	note_progress(connection, now_us);
}

void seat_leave(struct connection *connection)
{
	if (connection->seat != NULL) {
		connection->seat->taken = false;
		connection->seat = NULL;
	}
}

static int send_answer(struct connection *connection, uint64_t now_us)
{
	struct api_connection *api = &connection->seat->api;
	const uint8_t *bytes;
	size_t size = api_output(api, &bytes);
	int result = tls_write(&connection->tls, bytes, size);

	if (result > 0) {
		api_sent(api, (size_t)result);
		note_progress(connection, now_us);
	}
	return result;
}

static int receive_request(struct connection *connection, uint64_t now_us)
{
	struct seat *seat = connection->seat;
	uint8_t *bytes;
	size_t size = api_input(&seat->api, &bytes);
	int result = tls_read(&connection->tls, bytes, size);

	if (result > 0) {
		api_received(&seat->api, (size_t)result);
		seat->received += (size_t)result;
		if (seat->received >= PROGRESS_BYTES) {
			note_progress(connection, now_us);
		}
	}
	return result;
}

static int transfer(struct connection *connection, uint64_t now_us)
{
	struct api_connection *api = &connection->seat->api;

	/* Each time, since the last request may have been a revocation. */
	api_identify(api, tls_caller(&connection->tls));
	switch (api_state(api)) {
	case API_ANSWERING:
		return send_answer(connection, now_us);
	case API_FINISHED:
		return tls_say_goodbye(&connection->tls);
	default:
		return receive_request(connection, now_us);
	}
}

enum seat_state seat_serve(struct connection *connection, uint64_t now_us)
{
	struct api_connection *api = &connection->seat->api;
	struct stream *stream = &connection->stream;

	for (uint32_t i = 0U; !stream->closed; i++) {
		api_poll(api);
		if (api_state(api) == API_WAITING) {
			return SEAT_STORING;
		}
		if (stream->blocked) {
			return SEAT_WAITING;
		}
		if (i == TRANSFERS_MAX) {
			return SEAT_BUSY;
		}
		if (transfer(connection, now_us) == TLS_ENDED) {
			stream_close(stream);
		}
	}
	return stream_is_delivered(stream) ? SEAT_DONE : SEAT_WAITING;
}

bool seat_time_out(struct connection *connection, uint64_t now_us)
{
	struct seat *seat = connection->seat;

	if (seat->timed_out) {
		return false;
	}
	refusals_count(REFUSAL_OPERATOR_TIMEOUT);
	seat->timed_out = true;
	api_time_out(&seat->api);
	connection->stream.blocked = false;
	connection->deadline_us = now_us + LINGER_US;
	return true;
}

bool seat_wants_reset(const struct connection *connection)
{
	return api_wants_reset(&connection->seat->api);
}
