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

#define IPV4_HEADER_MIN	     20U
#define IPV4_MORE_FRAGMENTS  0x2000U
#define IPV4_FRAGMENT_OFFSET 0x1fffU
#define IP_PROTOCOL_UDP	     17U

/* How far the next type field is from this one; 0 if this is the last. */
static size_t wrapper_size(const uint8_t *field, size_t left)
{
	uint16_t type = cna_be16(field);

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
	uint32_t header_size;
	uint32_t total_size;
	uint16_t fragment;

	if (headers->payload_size < IPV4_HEADER_MIN) {
		return false;
	}
	header_size = (ip[0] & 0xfU) * 4U;
	total_size = cna_be16(&ip[2]);
	fragment = cna_be16(&ip[6]);
	headers->ip_source = cna_be32(&ip[12]);
	headers->ip_destination = cna_be32(&ip[16]);
	headers->more_fragments = (fragment & IPV4_MORE_FRAGMENTS) != 0U;

	if (((ip[0] >> 4) != 4U) || (header_size < IPV4_HEADER_MIN) ||
	    (total_size < header_size) ||
	    (total_size > headers->payload_size)) {
		return false;
	}
	if ((ip[9] != IP_PROTOCOL_UDP) ||
	    ((fragment & IPV4_FRAGMENT_OFFSET) != 0U)) {
		return true;
	}
	if (total_size < header_size + UDP_HEADER_SIZE) {
		return false;
	}
	headers->source_port = cna_be16(&ip[header_size]);
	headers->destination_port = cna_be16(&ip[header_size + 2U]);
	headers->udp_data = &ip[header_size + UDP_HEADER_SIZE];
	headers->udp_data_size = total_size - header_size - UDP_HEADER_SIZE;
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
