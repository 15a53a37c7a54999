/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* What the agent has room and patience for: docs/reference/agent.md. */

#ifndef AGENT_LIMITS_H
#define AGENT_LIMITS_H

#define SECOND_US 1000000ULL

/* All connections; those in a TLS handshake; those being served. */
#define CONNECTIONS_MAX 64
#define HANDSHAKES_MAX	12
#define SEATS_MAX	8
/* The pairs of MAC and IP address of operators that are remembered. */
#define OPERATORS_MAX	8

/* The TCP window before authentication, and then in a seat. */
#define SMALL_WINDOW 4096
#define LARGE_WINDOW (44 * 1460)

/* What a client may send in a handshake, and a session may allocate. */
#define HANDSHAKE_BYTES_MAX (12U * 1024U)
#define SESSION_HEAP_MAX    (72U * 1024U)

/* From the TCP connection to authentication, and again from there to a seat. */
#define ADMISSION_TIMEOUT_US (20U * SECOND_US)
/* In a seat, without an answer or another PROGRESS_BYTES of a request. */
#define IDLE_TIMEOUT_US	     (30U * SECOND_US)
#define PROGRESS_BYTES	     4096U
/* For the peer to read our last words. */
#define LINGER_US	     (2U * SECOND_US)

/* How long a connection may keep us waiting while others need its place. */
#define STRANGER_GRACE_US SECOND_US
#define SEAT_GRACE_US	  (2U * SECOND_US)
/* After this an operator takes a seat even if all are busy. */
#define SEAT_WAIT_US	  (5U * SECOND_US)

/* How long Linux may not speak as a peer, from when that was last heard. */
#define PEER_LIFE_US	  (3600U * SECOND_US)
/* The same for a server that a lease names, until it answers ARP. */
#define PEER_PROBATION_US (10U * SECOND_US)
/* Between ARP requests to a server that answers. */
#define PEER_ASK_US	  (60U * SECOND_US)

#endif /* AGENT_LIMITS_H */
