/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * The one parser, in two stages. Every frame takes the first, which is all that
 * the classifier and the outgoing filter need. The firewall goes on to the
 * second.
 */

#ifndef CNA_HEADERS_H
#define CNA_HEADERS_H

#include <cna/rules.h>
#include <cna/service.h>

#define ETH_TYPE_IPV4	    0x0800U
#define ETH_TYPE_ARP	    0x0806U
#define ETH_TYPE_IPV6	    0x86ddU
#define IPV4_MORE_FRAGMENTS 0x2000U
#define IPV4_OFFSET_BITS    0x1fffU
#define UDP_HEADER_SIZE	    8U
#define DHCP_SERVER_PORT    67U
#define DHCP_CLIENT_PORT    68U

/* Fields that parsing did not reach are zero. */
struct cna_headers {
	const uint8_t *payload; /* behind VLAN tags and SNAP */
	uint32_t payload_size;
	uint16_t type;
	bool malformed; /* truncated or ambiguous */
	/* Set for IPv4 alone. */
	uint32_t ip_source;
	uint32_t ip_destination;
	uint16_t ip_header_size;
	uint16_t ip_size;
	uint16_t fragment; /* its flags and offset */
	/* Set only where a UDP datagram begins. */
	uint16_t source_port;
	uint16_t destination_port;
};

/* A fragment may not show all of it. */
struct cna_transport {
	bool hides_protocol;
	bool shows_ports;
	uint16_t source_port;
	uint16_t destination_port;
};

/* An IPv4 or IPv6 packet, behind its options and extension headers. */
struct cna_ip {
	uint64_t addresses[CNA_ADDRESS_WORDS];
	uint32_t at;  /* in the payload: where the protocol's header starts */
	uint32_t end; /* and where padding does */
	uint32_t fragment_id;
	uint16_t protocol;
	uint8_t family;
	bool is_fragment;
	bool is_later_fragment;
	struct cna_transport transport;
};

/* The frame has at least CNA_FRAME_MIN bytes. */
void cna_parse_headers(const uint8_t *frame, size_t length,
		       struct cna_headers *headers);

/*
 * For a frame of either IP type that is not malformed, with `ip` zeroed. False
 * if its headers could hide its destination or its protocol.
 */
bool cna_parse_ip(const struct cna_headers *headers, struct cna_ip *ip);

static inline uint16_t cna_be16(const uint8_t *bytes)
{
	return (uint16_t)(((uint32_t)bytes[0] << 8) | bytes[1]);
}

static inline uint32_t cna_be32(const uint8_t *bytes)
{
	return ((uint32_t)cna_be16(bytes) << 16) | cna_be16(&bytes[2]);
}

static inline uint64_t cna_be64(const uint8_t *bytes)
{
	return ((uint64_t)cna_be32(bytes) << 32) | cna_be32(&bytes[4]);
}

static inline bool cna_same_mac(const uint8_t *one, const uint8_t *other)
{
	return (cna_be16(&one[4]) == cna_be16(&other[4])) &&
	       (cna_be32(one) == cna_be32(other));
}

static inline bool cna_is_ip(const struct cna_endpoint *endpoint, uint32_t ip)
{
	return (ip != 0U) && (ip == endpoint->ip);
}

#endif /* CNA_HEADERS_H */
