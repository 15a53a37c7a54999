/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* A host on the wire, talking to the real echo service through the real core.
 */

#ifndef PEER_H
#define PEER_H

#include "harness.h"

extern struct peer {
	unsigned int count; /* frames from the board */
	struct frame last;
} peer;

void boot_with_echo(const struct party *trusted);
void send_to_board(struct frame frame);
/* Sends the request, and returns the number of frames that came back. */
unsigned int ask(struct frame request);
void assert_answer(struct frame request, struct frame expected);
/* The same datagram, coming back. */
struct frame echo_of(struct frame request, const struct party *from);

#endif /* PEER_H */
