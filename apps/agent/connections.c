/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "admission.h"
#include "connections.h"
#include "link.h"
#include "refusals.h"
#include "seat.h"

#define RECORD_HEADER_SIZE 5U
#define RECORD_HANDSHAKE   22U
/* Cheap steps of handshakes follow each other for this long in one run. */
#define STEPS_US	   200U
/* What a connection may still have to send when it lingers: an alert. */
#define LAST_WORDS_BUFFERS 4U

static struct connection all[CONNECTIONS_MAX];
static uint8_t rings[CONNECTIONS_MAX][SMALL_WINDOW];
static size_t open_count;
static uint64_t authenticated_count;
static uint64_t reset_us = CNA_NEVER;
static struct tcp_pcb *listener;

static void enter(struct connection *connection, enum stage stage,
		  uint64_t now_us)
{
	connection->stage = stage;
	connection->since_us = now_us;
	connection->blocked_us = 0U;
}

static void leave_seat(struct connection *connection)
{
	/* Its answer is delivered, or never will be. */
	if ((connection->seat != NULL) && seat_wants_reset(connection)) {
		reset_us = 0U;
	}
	seat_leave(connection);
}

static void end(struct connection *connection)
{
	stream_release(&connection->stream);
	tls_close(&connection->tls);
	leave_seat(connection);
	if (!connection->authenticated) {
		admission_note_departure(all, connection);
	}
	enter(connection, STAGE_FREE, 0U);
	open_count--;
}

static void refuse(struct connection *connection, enum refusal refusal)
{
	refusals_count(refusal);
	end(connection);
}

static void linger(struct connection *connection, uint64_t now_us)
{
	if (tcp_sndqueuelen(connection->stream.pcb) > LAST_WORDS_BUFFERS) {
		end(connection);
		return;
	}
	stream_close(&connection->stream);
	tls_close(&connection->tls);
	leave_seat(connection);
	enter(connection, STAGE_LINGERING, now_us);
	connection->deadline_us = now_us + LINGER_US;
}

static struct connection *make_room(uint64_t now_us)
{
	struct connection *victim;

	for (size_t i = 0U; i < CONNECTIONS_MAX; i++) {
		if ((all[i].stage != STAGE_FREE) &&
		    stream_is_gone(&all[i].stream)) {
			end(&all[i]);
		}
		if (all[i].stage == STAGE_FREE) {
			return &all[i];
		}
	}
	refusals_count(REFUSAL_CONNECTION_EVICTED);
	victim = admission_choose_victim(all, now_us);
	if (victim != NULL) {
		end(victim);
	}
	return victim;
}

static err_t on_connection(void *unused, struct tcp_pcb *pcb, err_t error)
{
	uint64_t now_us = cna_now_us();
	struct connection *new = (error == ERR_OK) ? make_room(now_us) : NULL;

	(void)unused;
	if (new == NULL) {
		return ERR_MEM;
	}
	enter(new, STAGE_SILENT, now_us);
	new->authenticated = false;
	new->stalled_us = 0U;
	new->deadline_us = now_us + ADMISSION_TIMEOUT_US;
	stream_open(&new->stream, pcb, link_sender(), rings[new - all]);
	admission_note_stranger(all, new);
	open_count++;
	return ERR_OK;
}

void connections_listen(uint16_t port)
{
	struct tcp_pcb *pcb = tcp_new();

	if ((pcb == NULL) || (tcp_bind(pcb, IP_ADDR_ANY, port) != ERR_OK)) {
		abort();
	}
	listener = tcp_listen(pcb);
	stream_prepare_listener(listener);
	tcp_accept(listener, on_connection);
}

/* lwIP would not bind a new listener to a port that connections still use. */
void connections_move(uint16_t port)
{
	if (listener != NULL) {
		listener->local_port = port;
	}
}

/* A TLS session is spent only on a peer that has said something whole. */
static void await_hello(struct connection *connection, uint64_t now_us)
{
	const struct stream *stream = &connection->stream;
	const uint8_t *record = stream->ring;
	size_t size = RECORD_HEADER_SIZE;

	if (stream->length >= RECORD_HEADER_SIZE) {
		size += ((size_t)record[3] << 8) | record[4];
	}
	if ((stream->length != 0U) && (record[0] != RECORD_HANDSHAKE)) {
		refuse(connection, REFUSAL_TLS_PROTOCOL);
	} else if (stream->length >= LWIP_MIN(size, SMALL_WINDOW / 2U)) {
		enter(connection, STAGE_WAITING, now_us);
	}
}

static void note_answer(struct connection *connection, uint64_t now_us)
{
	if ((connection->blocked_us != 0U) && !connection->stream.blocked) {
		connection->stalled_us += now_us - connection->blocked_us;
		connection->blocked_us = 0U;
	}
}

static void time_out(struct connection *connection, uint64_t now_us)
{
	if (connection->stage == STAGE_SEATED) {
		if (!seat_time_out(connection, now_us)) {
			end(connection);
		}
	} else if (connection->stage == STAGE_LINGERING) {
		end(connection);
	} else {
		refuse(connection, REFUSAL_CONNECTION_TIMEOUT);
	}
}

/* Takes in what the frames and the clock have changed. */
static void review(struct connection *connection, uint64_t now_us)
{
	const struct stream *stream = &connection->stream;
	enum stage stage = connection->stage;

	if (stage == STAGE_FREE) {
		return;
	}
	if (stream_is_gone(stream)) {
		end(connection);
	} else if (now_us >= connection->deadline_us) {
		time_out(connection, now_us);
	} else if (stream->ended &&
		   ((stage == STAGE_SILENT) || (stage == STAGE_WAITING))) {
		linger(connection, now_us);
	} else if (stage == STAGE_SILENT) {
		await_hello(connection, now_us);
	} else if (stage == STAGE_HANDSHAKE) {
		note_answer(connection, now_us);
	}
}

static void step(struct connection *connection, uint64_t now_us)
{
	if (!tls_handshake_step(&connection->tls)) {
		linger(connection, now_us);
	} else if (tls_is_authenticated(&connection->tls)) {
		connection->authenticated = true;
		authenticated_count++;
		admission_note_departure(all, connection);
		enter(connection, STAGE_QUEUED, now_us);
		connection->deadline_us = now_us + ADMISSION_TIMEOUT_US;
	} else if (connection->stream.blocked) {
		connection->blocked_us = cna_now_us();
	}
}

/* True if it got one started. */
static bool start_handshake(uint64_t now_us)
{
	const struct admission next = admission_to_handshake(all, now_us);

	if (next.newcomer == NULL) {
		return false;
	}
	if (next.victim != NULL) {
		refuse(next.victim, REFUSAL_CONNECTION_EVICTED);
	}
	enter(next.newcomer, STAGE_HANDSHAKE, now_us);
	if (!tls_open(&next.newcomer->tls, &next.newcomer->stream)) {
		refuse(next.newcomer, REFUSAL_CONNECTION_EVICTED);
	}
	return true;
}

/* In a flood, handshakes get half of the time and frames the other half. */
static bool advance_handshakes(uint64_t now_us, bool flooded)
{
	static uint64_t rested_us;
	uint64_t start_us;
	uint64_t end_us;
	bool more;

	if (flooded && (now_us < rested_us)) {
		return true;
	}
	more = start_handshake(now_us);
	start_us = cna_now_us();
	do {
		struct connection *next = admission_choose_step(all);

		if (next == NULL) {
			return more;
		}
		step(next, now_us);
		more = true;
		end_us = cna_now_us();
		rested_us = end_us + (end_us - start_us);
	} while (end_us - start_us < STEPS_US);
	return true;
}

static void fill_seat(uint64_t now_us)
{
	const struct admission next = admission_to_seat(all, now_us);

	if (next.newcomer == NULL) {
		return;
	}
	if (next.victim != NULL) {
		refusals_count(REFUSAL_OPERATOR_EVICTED);
		if (!next.victim->stream.closed) {
			(void)tls_say_goodbye(&next.victim->tls);
		}
		linger(next.victim, now_us);
	}
	enter(next.newcomer, STAGE_SEATED, now_us);
	seat_take(next.newcomer, now_us);
}

static bool serve(struct connection *connection, uint64_t now_us)
{
	enum seat_state state = seat_serve(connection, now_us);

	if (state == SEAT_STORING) {
		return false;
	}
	if (seat_wants_reset(connection)) {
		reset_us = LWIP_MIN(reset_us, now_us + LINGER_US);
	}
	if (state == SEAT_DONE) {
		linger(connection, now_us);
	}
	return state != SEAT_WAITING;
}

bool connections_run(uint64_t now_us, bool flooded)
{
	bool more;

	if (open_count == 0U) {
		return false;
	}
	for (size_t i = 0U; i < CONNECTIONS_MAX; i++) {
		review(&all[i], now_us);
	}
	more = advance_handshakes(now_us, flooded);
	now_us = cna_now_us();
	fill_seat(now_us);
	for (size_t i = 0U; i < CONNECTIONS_MAX; i++) {
		if ((all[i].stage == STAGE_SEATED) && serve(&all[i], now_us)) {
			more = true;
		}
		if (all[i].stage != STAGE_FREE) {
			stream_flush(&all[i].stream);
		}
	}
	return more;
}

const struct eth_addr *connections_mac_of(uint32_t ip, uint16_t port)
{
	for (size_t i = 0U; i < CONNECTIONS_MAX; i++) {
		const struct stream *stream = &all[i].stream;

		if ((stream->pcb != NULL) && (stream->ip == ip) &&
		    (stream->port == port)) {
			return &stream->mac;
		}
	}
	return NULL;
}

uint64_t connections_authenticated(void)
{
	return authenticated_count;
}

uint64_t connections_reset_us(void)
{
	return reset_us;
}
