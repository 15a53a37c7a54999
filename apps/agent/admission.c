/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <string.h>

#include "admission.h"
#include "peers.h"
#include "random.h"

/* An address that no operator has used counts as this many that one has. */
#define UNFAMILIAR_WEIGHT 4U
#define CROWD_MAX	  (UNFAMILIAR_WEIGHT * CONNECTIONS_MAX)

/* Those that hold a TLS session but no seat. */
struct sessions {
	const struct stream *streams[HANDSHAKES_MAX];
	size_t count;
};

static bool is_at_mac(const struct stream *stream, const struct eth_addr *mac)
{
	return memcmp(stream->mac.addr, mac->addr, sizeof(mac->addr)) == 0;
}

static bool is_stranger(const struct connection *connection)
{
	return (connection->stage != STAGE_FREE) && !connection->authenticated;
}

static uint32_t weight_of(const struct connection *connection)
{
	return connection->familiar ? 1U : UNFAMILIAR_WEIGHT;
}

static bool is_stranger_beside(const struct connection *other,
			       const struct connection *connection)
{
	return (other != connection) && is_stranger(other) &&
	       is_at_mac(&other->stream, &connection->stream.mac);
}

void admission_note_stranger(struct connection *all, struct connection *new)
{
	new->familiar = peers_is_familiar(&new->stream);
	new->mac_crowd = weight_of(new);
	new->crowd = weight_of(new);
	for (size_t i = 0U; i < CONNECTIONS_MAX; i++) {
		struct connection *other = &all[i];

		if (!is_stranger_beside(other, new)) {
			continue;
		}
		other->mac_crowd += weight_of(new);
		new->mac_crowd += weight_of(other);
		if (other->stream.ip == new->stream.ip) {
			other->crowd += weight_of(new);
			new->crowd += weight_of(other);
		}
	}
}

void admission_note_departure(struct connection *all, struct connection *old)
{
	for (size_t i = 0U; i < CONNECTIONS_MAX; i++) {
		struct connection *other = &all[i];

		if (!is_stranger_beside(other, old)) {
			continue;
		}
		other->mac_crowd -= weight_of(old);
		if (other->stream.ip == old->stream.ip) {
			other->crowd -= weight_of(old);
		}
	}
	/* guard: only-operators-are-peers */
	if (old->authenticated) {
		peers_note_operator(&old->stream);
	}
}

/* The highest goes first, and 0 never. The MAC's crowd outranks the IP's. */
static uint32_t blame_of(const struct connection *connection, uint64_t now_us)
{
	enum stage stage = connection->stage;
	uint32_t crowds = connection->mac_crowd * CROWD_MAX + connection->crowd;
	bool is_useless = (stage == STAGE_LINGERING) ||
			  ((stage == STAGE_SILENT) &&
			   (now_us - connection->since_us > STRANGER_GRACE_US));

	if (!is_stranger(connection) || (stage == STAGE_HANDSHAKE)) {
		return 0U;
	}
	return 2U * crowds + (is_useless ? 1U : 0U);
}

struct connection *admission_choose_victim(struct connection *all,
					   uint64_t now_us)
{
	struct connection *worst[CONNECTIONS_MAX];
	uint32_t highest = 1U;
	uint32_t count = 0U;

	for (size_t i = 0U; i < CONNECTIONS_MAX; i++) {
		uint32_t blame = blame_of(&all[i], now_us);

		if (blame > highest) {
			highest = blame;
			count = 0U;
		}
		if (blame == highest) {
			worst[count] = &all[i];
			count++;
		}
	}
	return (count == 0U) ? NULL : worst[random_u32() % count];
}

static struct sessions list_sessions(const struct connection *all)
{
	struct sessions sessions = { .count = 0U };

	for (size_t i = 0U; i < CONNECTIONS_MAX; i++) {
		if ((all[i].stage == STAGE_HANDSHAKE) ||
		    (all[i].stage == STAGE_QUEUED)) {
			sessions.streams[sessions.count] = &all[i].stream;
			sessions.count++;
		}
	}
	return sessions;
}

/* How well its MAC is served already, and then its IP. The lowest goes first.
 */
static uint32_t share_of(const struct sessions *sessions,
			 const struct connection *connection)
{
	uint32_t share = connection->familiar ? 0U : 1U;

	for (size_t i = 0U; i < sessions->count; i++) {
		const struct stream *held = sessions->streams[i];

		if (is_at_mac(held, &connection->stream.mac)) {
			share += 2U * HANDSHAKES_MAX;
			share += (held->ip == connection->stream.ip) ? 2U : 0U;
		}
	}
	return share;
}

/* With no sessions given, only age counts. */
static struct connection *first_in_line(struct connection *all,
					enum stage stage,
					const struct sessions *sessions,
					bool newest)
{
	struct connection *first = NULL;
	uint32_t lowest = UINT32_MAX;

	for (size_t i = 0U; i < CONNECTIONS_MAX; i++) {
		struct connection *next = &all[i];
		uint32_t share;

		if ((next->stage != stage) || (next->blocked_us != 0U)) {
			continue;
		}
		share = (sessions == NULL) ? 0U : share_of(sessions, next);
		if ((first == NULL) || (share < lowest) ||
		    ((share == lowest) &&
		     ((next->since_us >= first->since_us) == newest))) {
			first = next;
			lowest = share;
		}
	}
	return first;
}

/* Time spent waiting for our CPU is never held against a handshake. */
static struct connection *most_stalled(struct connection *all,
				       const struct sessions *sessions,
				       uint32_t least_share, uint64_t now_us)
{
	struct connection *worst = NULL;
	uint32_t highest = least_share;
	uint64_t longest_us = STRANGER_GRACE_US;

	for (size_t i = 0U; i < CONNECTIONS_MAX; i++) {
		struct connection *next = &all[i];
		uint64_t stalled_us = next->stalled_us;
		uint32_t share;

		if (next->blocked_us != 0U) {
			stalled_us += now_us - next->blocked_us;
		}
		/* guard: stalled-handshake */
		if ((next->stage != STAGE_HANDSHAKE) ||
		    (stalled_us <= STRANGER_GRACE_US)) {
			continue;
		}
		share = share_of(sessions, next);
		if ((share > highest) ||
		    ((share == highest) && (stalled_us > longest_us))) {
			worst = next;
			highest = share;
			longest_us = stalled_us;
		}
	}
	return worst;
}

/*
 * The oldest and the newest take turns. One bounds the wait in a steady stream
 * of connections, and the other skips a backlog that a burst has left.
 */
struct admission admission_to_handshake(struct connection *all, uint64_t now_us)
{
	static bool newest;
	const struct sessions sessions = list_sessions(all);
	struct admission next = {
		.newcomer = first_in_line(all, STAGE_WAITING, &sessions, newest)
	};

	if ((next.newcomer != NULL) && (sessions.count == HANDSHAKES_MAX)) {
		/* Being unfamiliar is no reason to wait for the time-out. */
		uint32_t share = share_of(&sessions, next.newcomer) & ~1U;

		next.victim = most_stalled(all, &sessions, share, now_us);
		if (next.victim == NULL) {
			next.newcomer = NULL;
		}
	}
	if (next.newcomer != NULL) {
		newest = !newest;
	}
	return next;
}

struct admission admission_to_seat(struct connection *all, uint64_t now_us)
{
	struct admission next = { .newcomer = first_in_line(all, STAGE_QUEUED,
							    NULL, false) };
	size_t seated = 0U;

	if (next.newcomer == NULL) {
		return next;
	}
	for (size_t i = 0U; i < CONNECTIONS_MAX; i++) {
		seated += (all[i].stage == STAGE_SEATED) ? 1U : 0U;
	}
	if (seated < SEATS_MAX) {
		return next;
	}
	next.victim = first_in_line(all, STAGE_SEATED, NULL, false);
	if ((now_us - next.victim->since_us < SEAT_GRACE_US) &&
	    (now_us - next.newcomer->since_us < SEAT_WAIT_US)) {
		next.newcomer = NULL;
	}
	return next;
}

/* Every other step goes to the oldest, so that none starves. */
struct connection *admission_choose_step(struct connection *all)
{
	static bool by_age;
	const struct sessions sessions = list_sessions(all);

	by_age = !by_age;
	return first_in_line(all, STAGE_HANDSHAKE, by_age ? NULL : &sessions,
			     false);
}
