/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Header parsing for the classifier, the outgoing filter and the firewall. */

#ifndef CNA_HEADERS_H
#define CNA_HEADERS_H

#include <cna/service.h>

#define ETH_TYPE_IPV4	 0x0800U
#define ETH_TYPE_ARP	 0x0806U
#define UDP_HEADER_SIZE	 8U
#define DHCP_SERVER_PORT 67U
#define DHCP_CLIENT_PORT 68U

/* Fields that parsing did not reach are zero. */
struct cna_headers {
	const uint8_t *payload; /* behind VLAN tags and SNAP */
	uint32_t payload_size;
	uint16_t type;
	bool malformed; /* truncated or ambiguous */
	bool more_fragments;
	uint32_t ip_source;
	uint32_t ip_destination;
	/* The rest is set only where a UDP datagram begins. */
	const uint8_t *udp_data;
	uint32_t udp_data_size;
	uint16_t source_port;
	uint16_t destination_port;
};

/* The frame has at least CNA_FRAME_MIN bytes. */
void cna_parse_headers(const uint8_t *frame, size_t length,
		       struct cna_headers *headers);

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

static inline bool cna_is_mac(const struct cna_endpoint *endpoint,
			      const uint8_t *mac)
{
	return (cna_be16(&mac[4]) == cna_be16(&endpoint->mac[4])) &&
	       (cna_be32(mac) == cna_be32(endpoint->mac));
}

static inline bool cna_is_ip(const struct cna_endpoint *endpoint, uint32_t ip)
{
	return (ip != 0U) && (ip == endpoint->ip);
}

#endif /* CNA_HEADERS_H */
