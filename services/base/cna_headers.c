/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "cna_headers.h"

#define ETH_TYPE_OFFSET 12U
#define ETH_TYPE_FIRST	0x0600U /* lower values are IEEE 802.3 lengths */
#define VLAN_TAG_SIZE	4U
#define SNAP_SIZE	8U
#define SNAP_SAPS	0xaaaaU
#define WRAPPERS_MAX	4U

/* RFC 791. */
#define IPV4_HEADER_MIN	    20U
#define OPTION_END	    0U
#define OPTION_NOP	    1U
#define OPTION_LOOSE_ROUTE  131U
#define OPTION_STRICT_ROUTE 137U
#define PROTOCOL_UDP	    17U

/* RFC 8200. */
#define IPV6_HEADER_SIZE 40U
#define IPV6_OFFSET_BITS 0xfff8U
#define EXTENSION_MIN	 8U
#ifndef EXTENSIONS_MAX /* the proofs choose fewer */
#define EXTENSIONS_MAX 8U
#endif

/* Fragments part at multiples of this, so no later one overlaps the ports. */
#define FRAGMENT_UNIT 8U

/* How far the next type field is from this one; 0 if this is the last. */
static size_t wrapper_size(const uint8_t *field, size_t left)
{
	uint16_t type = cna_be16(field);

	/* guard: vlan-tags */
	if ((type == 0x8100U) || (type == 0x88a8U) || (type == 0x9100U)) {
		return VLAN_TAG_SIZE;
	}
	/* Some hosts accept IP and ARP in SNAP frames (RFC 1042). */
	if ((type < ETH_TYPE_FIRST) && (left >= 4U) &&
	    (cna_be16(&field[2]) == SNAP_SAPS)) {
		return SNAP_SIZE;
	}
	return 0U;
}

static bool parse_ethernet(const uint8_t *frame, size_t length,
			   struct cna_headers *headers)
{
	size_t at = ETH_TYPE_OFFSET;

	for (uint32_t i = 0U; (i <= WRAPPERS_MAX) && (at + 2U <= length); i++) {
		size_t skip = wrapper_size(&frame[at], length - at);

		if (skip == 0U) {
			headers->type = cna_be16(&frame[at]);
			headers->payload = &frame[at + 2U];
			headers->payload_size = (uint32_t)(length - at - 2U);
			return true;
		}
		at += skip;
	}
	return false;
}

static bool parse_ipv4(struct cna_headers *headers)
{
	const uint8_t *ip = headers->payload;
	uint16_t at;

	if (headers->payload_size < IPV4_HEADER_MIN) {
		return false;
	}
	at = (uint16_t)((ip[0] & 0xfU) * 4U);
	headers->ip_header_size = at;
	headers->ip_size = cna_be16(&ip[2]);
	headers->fragment = cna_be16(&ip[6]);
	headers->ip_source = cna_be32(&ip[12]);
	headers->ip_destination = cna_be32(&ip[16]);

	if (((ip[0] >> 4) != 4U) || (at < IPV4_HEADER_MIN) ||
	    (headers->ip_size < at) ||
	    (headers->ip_size > headers->payload_size)) {
		return false;
	}
	if ((ip[9] != PROTOCOL_UDP) ||
	    ((headers->fragment & IPV4_OFFSET_BITS) != 0U)) {
		return true;
	}
	/* guard: whole-udp-header */
	if (headers->ip_size < at + UDP_HEADER_SIZE) {
		return false;
	}
	headers->source_port = cna_be16(&ip[at]);
	headers->destination_port = cna_be16(&ip[at + 2U]);
	return true;
}

void cna_parse_headers(const uint8_t *frame, size_t length,
		       struct cna_headers *headers)
{
	*headers = (struct cna_headers){ 0 };
	if (!parse_ethernet(frame, length, headers)) {
		headers->malformed = true;
	} else if (headers->type == ETH_TYPE_IPV4) {
		headers->malformed = !parse_ipv4(headers);
	}
}

/* A source route hides the real destination. */
static bool has_plain_options(const uint8_t *ip, uint32_t size)
{
	uint32_t at = IPV4_HEADER_MIN;

	while ((at < size) && (ip[at] != OPTION_END)) {
		if (ip[at] == OPTION_NOP) {
			at++;
		} else if ((ip[at] == OPTION_LOOSE_ROUTE) ||
			   /* guard: strict-route */
			   (ip[at] == OPTION_STRICT_ROUTE) ||
			   (at + 1U == size) || (ip[at + 1U] < 2U)) {
			return false;
		} else {
			at += ip[at + 1U];
		}
	}
	return at <= size;
}

static bool open_ipv4(const struct cna_headers *headers, struct cna_ip *ip)
{
	ip->family = CNA_IPV4;
	ip->protocol = headers->payload[9];
	ip->addresses[CNA_SOURCE_HIGH] = (uint64_t)headers->ip_source << 32;
	ip->addresses[CNA_DESTINATION_HIGH] = (uint64_t)headers->ip_destination
					      << 32;
	ip->at = headers->ip_header_size;
	ip->end = headers->ip_size;
	ip->fragment_id = cna_be16(&headers->payload[4]);
	ip->is_fragment = (headers->fragment &
			   (IPV4_MORE_FRAGMENTS | IPV4_OFFSET_BITS)) != 0U;
	ip->is_later_fragment = (headers->fragment & IPV4_OFFSET_BITS) != 0U;
	return has_plain_options(headers->payload, ip->at);
}

static bool open_ipv6(const struct cna_headers *headers, struct cna_ip *ip)
{
	const uint8_t *header = headers->payload;

	if ((headers->payload_size < IPV6_HEADER_SIZE) ||
	    ((header[0] >> 4) != 6U)) {
		return false;
	}
	ip->family = CNA_IPV6;
	ip->protocol = header[6];
	ip->addresses[CNA_SOURCE_HIGH] = cna_be64(&header[8]);
	ip->addresses[CNA_SOURCE_LOW] = cna_be64(&header[16]);
	ip->addresses[CNA_DESTINATION_HIGH] = cna_be64(&header[24]);
	ip->addresses[CNA_DESTINATION_LOW] = cna_be64(&header[32]);
	ip->at = IPV6_HEADER_SIZE;
	ip->end = IPV6_HEADER_SIZE + cna_be16(&header[4]);
	return ip->end <= headers->payload_size;
}

static bool is_at_extension(const struct cna_ip *ip)
{
	return (ip->family == CNA_IPV6) ? cna_is_extension_header(ip->protocol)
					: (ip->protocol == CNA_PROTOCOL_AH);
}

static bool skip_extension(const uint8_t *header, struct cna_ip *ip)
{
	/* In a fragment's data, an overlap could rewrite what was judged. */
	if (ip->is_fragment || (ip->at + EXTENSION_MIN > ip->end)) {
		return false;
	}
	/* With segments left, it hides the real destination. */
	if ((ip->protocol == CNA_PROTOCOL_ROUTING) && (header[3] != 0U)) {
		return false;
	}
	if (ip->protocol == CNA_PROTOCOL_FRAGMENT) {
		/* guard: header-in-fragment */
		ip->is_fragment = true;
		ip->is_later_fragment =
			(cna_be16(&header[2]) & IPV6_OFFSET_BITS) != 0U;
		ip->fragment_id = cna_be32(&header[4]);
	} else {
		ip->at += header[1] *
			  ((ip->protocol == CNA_PROTOCOL_AH) ? 4U : 8U);
	}
	ip->at += EXTENSION_MIN;
	ip->protocol = header[0];
	return ip->at <= ip->end;
}

bool cna_parse_ip(const struct cna_headers *headers, struct cna_ip *ip)
{
	const uint8_t *bytes = headers->payload;
	bool is_plain = (headers->type == ETH_TYPE_IPV4)
				? open_ipv4(headers, ip)
				: open_ipv6(headers, ip);

	for (uint32_t i = 0U; is_plain && is_at_extension(ip); i++) {
		is_plain = (i < EXTENSIONS_MAX) &&
			   skip_extension(&bytes[ip->at], ip);
	}
	if (ip->is_later_fragment) {
		/* IPv6 takes the protocol from the first fragment alone. */
		ip->transport.hides_protocol = ip->family == CNA_IPV6;
	} else if (is_plain && (ip->at + FRAGMENT_UNIT <= ip->end)) {
		ip->transport.shows_ports = true;
		ip->transport.source_port = cna_be16(&bytes[ip->at]);
		ip->transport.destination_port = cna_be16(&bytes[ip->at + 2U]);
	}
	return is_plain;
}
