/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* What an operator's connection gets: the HTTP server and a large window. */

#ifndef SEAT_H
#define SEAT_H

#include "connection.h"

enum seat_state {
	SEAT_WAITING, /* for the peer */
	SEAT_STORING, /* its answer waits for the store */
	SEAT_BUSY,
	SEAT_DONE, /* the peer has all that there was to send */
};

/* One of the SEATS_MAX must be free. */
void seat_take(struct connection *connection, uint64_t now_us);
void seat_leave(struct connection *connection);

/* A bounded turn. Progress moves the connection's deadline. */
enum seat_state seat_serve(struct connection *connection, uint64_t now_us);

/* False if it has had its last chance to say so. */
bool seat_time_out(struct connection *connection, uint64_t now_us);

bool seat_wants_reset(const struct connection *connection);

#endif /* SEAT_H */
