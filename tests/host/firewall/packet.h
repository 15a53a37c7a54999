/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Builds IP packets of either family, and rules. Add tags last. */

#ifndef PACKET_H
#define PACKET_H

#include <cna/policy.h>

#include "frame.h"

enum {
	HOP_BY_HOP = 0,
	ICMP = 1,
	TCP = 6,
	UDP = 17,
	ROUTING = 43,
	FRAGMENT = 44,
	AH = 51,
	ICMPV6 = 58,
	OPTIONS = 60,
	AT_IPV6_LENGTH = 18,
	AT_IPV6_NEXT = 20,
	AT_IPV6_HOP_LIMIT = 21,
	AT_IPV6_DATA = 54,
	PACKET_DATA = 40, /* bytes, from the ports on */
};

struct flow {
	const char *source;
	const char *destination;
	uint8_t protocol;
	uint16_t source_port;
	uint16_t destination_port;
};

struct frame packet_of(struct flow flow);
/* Each puts its header straight behind the IP header. */
void packet_add_extension(struct frame *frame, uint8_t type, size_t size);
void packet_fragment(struct frame *frame, uint32_t id, size_t offset,
		     bool more);
/* Turns the packet's last bytes into padding. */
void packet_shorten(struct frame *frame, size_t bytes);

/* It matches anything. */
struct cna_rule rule_of(enum cna_direction direction, enum cna_action action);
void rule_set_prefix(struct cna_rule *rule, struct cna_match *end,
		     const char *address, uint16_t length);

#endif /* PACKET_H */
