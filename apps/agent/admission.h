/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Who goes first and who makes room. Until a handshake ends, its address is all
 * that tells the operator from an attacker. An address is a MAC and an IP, and
 * SYN cookies cover both. The MAC that holds most pays first, within it the IP
 * that holds most, and among equals chance decides.
 *
 * `all` is the table of CONNECTIONS_MAX. A choice is NULL if there is none.
 */

#ifndef ADMISSION_H
#define ADMISSION_H

#include "connection.h"

void admission_note_stranger(struct connection *all, struct connection *new);
/* Call once for each, when it authenticates or else when it ends. */
void admission_note_departure(struct connection *all, struct connection *old);

/* When the table is full. Never one that is authenticated or in a handshake. */
struct connection *admission_choose_victim(struct connection *all,
					   uint64_t now_us);

/* A place for `newcomer`, once `victim`, if any, has been ended. */
struct admission {
	struct connection *newcomer;
	struct connection *victim;
};

struct admission admission_to_handshake(struct connection *all,
					uint64_t now_us);
struct admission admission_to_seat(struct connection *all, uint64_t now_us);

/* The handshake that gets the CPU next. */
struct connection *admission_choose_step(struct connection *all);

#endif /* ADMISSION_H */
