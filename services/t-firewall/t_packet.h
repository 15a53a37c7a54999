/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* What the rules can ask about a frame: docs/reference/firewall.md. */

#ifndef T_PACKET_H
#define T_PACKET_H

#include "cna_headers.h"

struct t_packet {
	struct cna_ip ip; /* family 0 and CNA_PROTOCOL_NOT_IP if it is not */
	uint8_t direction;
	bool is_arp;
	bool finds_neighbours; /* IPv6's counterpart of ARP */
};

/*
 * False if the frame cannot be judged. It has at least CNA_FRAME_MIN bytes.
 * A first fragment's ports are remembered for the fragments that follow it.
 */
bool t_packet_read(enum cna_direction direction, const uint8_t *frame,
		   size_t length, struct t_packet *packet);

/* The first rule that matches decides, and counts the frame. */
bool t_rules_accept(struct cna_rule_table *rules, const struct t_packet *packet,
		    size_t length);

#endif /* T_PACKET_H */
