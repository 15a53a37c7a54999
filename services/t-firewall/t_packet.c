/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <cna/port.h>

#include "t_packet.h"

#define PADDED_ARP_SIZE 46U
#define PROTOCOL_ICMPV6 58U
#define IPV6_HOP_LIMIT	7U

#ifndef DATAGRAMS     /* the proofs choose fewer */
#define DATAGRAMS 64U /* remembered, in each direction */
#endif

/* RFC 2710, 3810 and 4861: what a host, not a router, hears and says. */
#define ICMPV6_BIT(type) (1U << ((type) % 32U))
#define ICMPV6_FIRST	 128U
#define NEIGHBOUR_TYPES	 (ICMPV6_BIT(135U) | ICMPV6_BIT(136U))
#define HOST_HEARS	 (NEIGHBOUR_TYPES | ICMPV6_BIT(130U) | ICMPV6_BIT(134U))
#define HOST_SAYS                                                \
	(NEIGHBOUR_TYPES | ICMPV6_BIT(131U) | ICMPV6_BIT(132U) | \
	 ICMPV6_BIT(133U) | ICMPV6_BIT(143U))

static struct datagram {
	uint64_t addresses[CNA_ADDRESS_WORDS];
	uint64_t name; /* family, protocol and identification */
	struct cna_transport transport;
} datagrams[CNA_DIRECTIONS][DATAGRAMS];

/* No router may have forwarded it, or be able to. */
static bool finds_neighbours(const uint8_t *bytes,
			     const struct t_packet *packet)
{
	const struct cna_ip *ip = &packet->ip;
	uint64_t prefix = ip->addresses[CNA_DESTINATION_HIGH] >> 48;
	bool link_scope = (prefix == 0xff02U) || (prefix == 0xfe80U);
	uint32_t type = bytes[ip->at];

	if ((ip->family != CNA_IPV6) || (ip->protocol != PROTOCOL_ICMPV6) ||
	    (type / 32U != ICMPV6_FIRST / 32U)) {
		return false;
	}
	if (packet->direction == CNA_FROM_LINUX) {
		return link_scope && ((HOST_SAYS & ICMPV6_BIT(type)) != 0U);
	}
	return (link_scope || (bytes[IPV6_HOP_LIMIT] == UINT8_MAX)) &&
	       ((HOST_HEARS & ICMPV6_BIT(type)) != 0U);
}

/* A lost or wrong memory does no harm: the first fragment is judged itself. */
static void follow_datagram(enum cna_direction direction, struct cna_ip *ip)
{
	uint64_t name = ((uint64_t)ip->family << 48) |
			((uint64_t)ip->protocol << 32) | ip->fragment_id;
	uint64_t hash = ip->fragment_id;
	struct datagram *known;
	bool is_same;

	for (uint32_t i = 0U; i < CNA_ADDRESS_WORDS; i++) {
		hash ^= ip->addresses[i] ^ (ip->addresses[i] >> 32);
	}
	known = &datagrams[direction][hash % DATAGRAMS];

	is_same = known->name == name;
	for (uint32_t i = 0U; i < CNA_ADDRESS_WORDS; i++) {
		is_same &= known->addresses[i] == ip->addresses[i];
	}
	if (!ip->is_later_fragment) {
		cna_port_copy(known->addresses, ip->addresses,
			      sizeof(known->addresses));
		known->name = name;
		known->transport = ip->transport;
	} else if (is_same) {
		ip->transport = known->transport;
	}
}

bool t_packet_read(enum cna_direction direction, const uint8_t *frame,
		   size_t length, struct t_packet *packet)
{
	struct cna_headers headers;

	*packet = (struct t_packet){ .ip.protocol = CNA_PROTOCOL_NOT_IP,
				     .direction = (uint8_t)direction };
	cna_parse_headers(frame, length, &headers);
	if (headers.malformed) {
		return false;
	}
	if ((headers.type != ETH_TYPE_IPV4) &&
	    (headers.type != ETH_TYPE_IPV6)) {
		/* ARP passes every rule, so it may carry no load behind it. */
		packet->is_arp = (headers.type == ETH_TYPE_ARP) &&
				 (headers.payload_size <= PADDED_ARP_SIZE);
		return true;
	}
	/* guard: unparsed-ip */
	if (!cna_parse_ip(&headers, &packet->ip)) {
		return false;
	}
	if (packet->ip.is_fragment) {
		follow_datagram(direction, &packet->ip);
	} else if (packet->ip.transport.shows_ports) {
		packet->finds_neighbours =
			finds_neighbours(headers.payload, packet);
	}
	return true;
}
