/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <string.h>

#include "cna_headers.h"
#include "t_packet.h"

#define ETH_TYPE_IPV6	0x86ddU
#define PADDED_ARP_SIZE 46U

/* RFC 791. */
#define IPV4_HEADER_MIN	    20U
#define IPV4_FRAGMENT_BITS  0x3fffU
#define IPV4_OFFSET_BITS    0x1fffU
#define OPTION_END	    0U
#define OPTION_NOP	    1U
#define OPTION_LOOSE_ROUTE  131U
#define OPTION_STRICT_ROUTE 137U

/* RFC 8200. */
#define IPV6_HEADER_SIZE 40U
#define IPV6_OFFSET_BITS 0xfff8U
#define EXTENSION_MIN	 8U
#define PROTOCOL_ICMPV6	 58U

/* Fragments part at multiples of this, so no later one overlaps the ports. */
#define FRAGMENT_UNIT 8U

#ifndef EXTENSIONS_MAX /* the proofs choose smaller ones */
#define EXTENSIONS_MAX 8U
#define DATAGRAMS      64U /* remembered, in each direction */
#endif

/* RFC 2710, 3810 and 4861: what a host, not a router, hears and says. */
#define ICMPV6_BIT(type) (1U << ((type) % 32U))
#define ICMPV6_FIRST	 128U
#define NEIGHBOUR_TYPES	 (ICMPV6_BIT(135U) | ICMPV6_BIT(136U))
#define HOST_HEARS	 (NEIGHBOUR_TYPES | ICMPV6_BIT(130U) | ICMPV6_BIT(134U))
#define HOST_SAYS                                                \
	(NEIGHBOUR_TYPES | ICMPV6_BIT(131U) | ICMPV6_BIT(132U) | \
	 ICMPV6_BIT(133U) | ICMPV6_BIT(143U))

/* A walk along an IP packet's headers. Padding lies beyond its end. */
struct walk {
	const uint8_t *ip;
	uint32_t at;
	uint32_t end;
	bool is_fragment;
	bool is_later_fragment;
	uint32_t fragment_id;
};

static struct datagram {
	uint64_t addresses[T_ADDRESS_WORDS];
	uint64_t name; /* family, protocol and identification */
	struct t_transport transport;
} datagrams[CNA_DIRECTIONS][DATAGRAMS];

void t_packet_init(void)
{
	(void)memset(datagrams, 0, sizeof(datagrams));
}

/* A source route hides the real destination. */
static bool has_plain_options(const uint8_t *ip, uint32_t size)
{
	uint32_t at = IPV4_HEADER_MIN;

	while ((at < size) && (ip[at] != OPTION_END)) {
		if (ip[at] == OPTION_NOP) {
			at++;
		} else if ((ip[at] == OPTION_LOOSE_ROUTE) ||
			   (ip[at] == OPTION_STRICT_ROUTE) ||
			   (at + 1U == size) || (ip[at + 1U] < 2U)) {
			return false;
		} else {
			at += ip[at + 1U];
		}
	}
	return at <= size;
}

/* cna_parse_headers() has checked the lengths. */
static bool read_ipv4(const struct cna_headers *headers, struct walk *walk,
		      struct t_packet *packet)
{
	const uint8_t *ip = headers->payload;

	packet->family = CNA_IPV4;
	packet->protocol = ip[9];
	packet->addresses[T_SOURCE_HIGH] = (uint64_t)headers->ip_source << 32;
	packet->addresses[T_DESTINATION_HIGH] =
		(uint64_t)headers->ip_destination << 32;
	walk->at = (ip[0] & 0xfU) * 4U;
	walk->end = cna_be16(&ip[2]);
	walk->fragment_id = cna_be16(&ip[4]);
	walk->is_fragment = (cna_be16(&ip[6]) & IPV4_FRAGMENT_BITS) != 0U;
	walk->is_later_fragment = (cna_be16(&ip[6]) & IPV4_OFFSET_BITS) != 0U;
	return has_plain_options(ip, walk->at);
}

static bool read_ipv6(const struct cna_headers *headers, struct walk *walk,
		      struct t_packet *packet)
{
	const uint8_t *ip = headers->payload;

	if ((headers->payload_size < IPV6_HEADER_SIZE) ||
	    ((ip[0] >> 4) != 6U)) {
		return false;
	}
	packet->family = CNA_IPV6;
	packet->protocol = ip[6];
	packet->addresses[T_SOURCE_HIGH] = cna_be64(&ip[8]);
	packet->addresses[T_SOURCE_LOW] = cna_be64(&ip[16]);
	packet->addresses[T_DESTINATION_HIGH] = cna_be64(&ip[24]);
	packet->addresses[T_DESTINATION_LOW] = cna_be64(&ip[32]);
	walk->at = IPV6_HEADER_SIZE;
	walk->end = IPV6_HEADER_SIZE + cna_be16(&ip[4]);
	return walk->end <= headers->payload_size;
}

static bool is_at_extension(const struct t_packet *packet)
{
	return (packet->family == CNA_IPV6)
		       ? cna_is_extension_header(packet->protocol)
		       : (packet->protocol == CNA_PROTOCOL_AH);
}

static bool skip_extension(struct walk *walk, struct t_packet *packet)
{
	const uint8_t *header = &walk->ip[walk->at];

	/* In a fragment's data, an overlap could rewrite what was judged. */
	if (walk->is_fragment || (walk->at + EXTENSION_MIN > walk->end)) {
		return false;
	}
	/* With segments left, it hides the real destination. */
	if ((packet->protocol == CNA_PROTOCOL_ROUTING) && (header[3] != 0U)) {
		return false;
	}
	if (packet->protocol == CNA_PROTOCOL_FRAGMENT) {
		walk->is_fragment = true;
		walk->is_later_fragment =
			(cna_be16(&header[2]) & IPV6_OFFSET_BITS) != 0U;
		walk->fragment_id = cna_be32(&header[4]);
	} else {
		walk->at += header[1] *
			    ((packet->protocol == CNA_PROTOCOL_AH) ? 4U : 8U);
	}
	walk->at += EXTENSION_MIN;
	packet->protocol = header[0];
	return walk->at <= walk->end;
}

/* No router may have forwarded it, or be able to. */
static bool finds_neighbours(const struct walk *walk,
			     const struct t_packet *packet)
{
	uint64_t prefix = packet->addresses[T_DESTINATION_HIGH] >> 48;
	bool link_scope = (prefix == 0xff02U) || (prefix == 0xfe80U);
	uint32_t type = walk->ip[walk->at];

	if ((packet->family != CNA_IPV6) ||
	    (packet->protocol != PROTOCOL_ICMPV6) || walk->is_fragment ||
	    (type / 32U != ICMPV6_FIRST / 32U)) {
		return false;
	}
	if (packet->direction == CNA_FROM_LINUX) {
		return link_scope && ((HOST_SAYS & ICMPV6_BIT(type)) != 0U);
	}
	return (link_scope || (walk->ip[7] == UINT8_MAX)) &&
	       ((HOST_HEARS & ICMPV6_BIT(type)) != 0U);
}

static void read_transport(const struct walk *walk, struct t_packet *packet)
{
	struct t_transport *transport = &packet->transport;

	if (walk->is_later_fragment) {
		/* IPv6 takes the protocol from the first fragment alone. */
		transport->shows_protocol = packet->family == CNA_IPV4;
	} else if (walk->at + FRAGMENT_UNIT <= walk->end) {
		transport->shows_ports = true;
		transport->source_port = cna_be16(&walk->ip[walk->at]);
		transport->destination_port =
			cna_be16(&walk->ip[walk->at + 2U]);
		packet->finds_neighbours = finds_neighbours(walk, packet);
	}
}

/* A lost or wrong memory does no harm: the first fragment is judged itself. */
static void follow_datagram(const struct walk *walk, struct t_packet *packet)
{
	uint64_t name = ((uint64_t)packet->family << 48) |
			((uint64_t)packet->protocol << 32) | walk->fragment_id;
	uint64_t hash = walk->fragment_id;
	struct datagram *known;
	bool is_same;

	for (uint32_t i = 0U; i < T_ADDRESS_WORDS; i++) {
		hash ^= packet->addresses[i] ^ (packet->addresses[i] >> 32);
	}
	known = &datagrams[packet->direction][hash % DATAGRAMS];

	if (!walk->is_later_fragment) {
		for (uint32_t i = 0U; i < T_ADDRESS_WORDS; i++) {
			known->addresses[i] = packet->addresses[i];
		}
		known->name = name;
		known->transport = packet->transport;
		return;
	}
	is_same = known->name == name;
	for (uint32_t i = 0U; i < T_ADDRESS_WORDS; i++) {
		is_same &= known->addresses[i] == packet->addresses[i];
	}
	if (is_same) {
		packet->transport = known->transport;
	}
}

static bool read_ip(const struct cna_headers *headers, struct t_packet *packet)
{
	struct walk walk = { .ip = headers->payload };
	bool is_readable = (headers->type == ETH_TYPE_IPV4)
				   ? read_ipv4(headers, &walk, packet)
				   : read_ipv6(headers, &walk, packet);

	for (uint32_t i = 0U; is_readable && is_at_extension(packet); i++) {
		is_readable =
			(i < EXTENSIONS_MAX) && skip_extension(&walk, packet);
	}
	if (!is_readable) {
		return false;
	}
	read_transport(&walk, packet);
	if (walk.is_fragment) {
		follow_datagram(&walk, packet);
	}
	return true;
}

bool t_packet_read(enum cna_direction direction, const uint8_t *frame,
		   size_t length, struct t_packet *packet)
{
	struct cna_headers headers;

	*packet = (struct t_packet){ .direction = (uint8_t)direction,
				     .protocol = T_PACKET_NOT_IP,
				     .transport.shows_protocol = true };
	cna_parse_headers(frame, length, &headers);
	if (headers.malformed) {
		return false;
	}
	if ((headers.type == ETH_TYPE_IPV4) ||
	    (headers.type == ETH_TYPE_IPV6)) {
		return read_ip(&headers, packet);
	}
	/* ARP passes every rule, so it may not carry a load behind it. */
	packet->is_arp = (headers.type == ETH_TYPE_ARP) &&
			 (headers.payload_size <= PADDED_ARP_SIZE);
	return true;
}
