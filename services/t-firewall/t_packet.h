/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* What the rules can ask about a frame. docs/firewall.md gives the reasons. */

#ifndef T_PACKET_H
#define T_PACKET_H

#include <stdbool.h>
#include <stddef.h>

#include <cna/policy.h>

#define T_PACKET_NOT_IP 256U /* in place of a protocol */

/*
 * Addresses are big-endian words, IPv4's at the top of the first. The order
 * lets most comparisons end early.
 */
enum {
	T_SOURCE_HIGH,
	T_DESTINATION_HIGH,
	T_SOURCE_LOW,
	T_DESTINATION_LOW,
	T_ADDRESS_WORDS
};

/* A fragment may not show all of it. */
struct t_transport {
	bool shows_protocol;
	bool shows_ports;
	uint16_t source_port;
	uint16_t destination_port;
};

struct t_packet {
	uint64_t addresses[T_ADDRESS_WORDS];
	uint8_t direction;
	uint8_t family; /* 0 if it is not IP */
	uint16_t protocol;
	struct t_transport transport;
	bool is_arp;
	bool finds_neighbours; /* IPv6's counterpart of ARP */
};

void t_packet_init(void);

/*
 * False if the frame cannot be judged. It has at least CNA_FRAME_MIN bytes.
 * A first fragment's ports are remembered for the fragments that follow it.
 */
bool t_packet_read(enum cna_direction direction, const uint8_t *frame,
		   size_t length, struct t_packet *packet);

#endif /* T_PACKET_H */
