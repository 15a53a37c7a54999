/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "cna_headers.h"
#include "t_tx.h"

#define ETH_TYPE_MAC_CONTROL 0x8808U /* pause */
#define ETH_TYPE_SLOW	     0x8809U /* LACP, OAM */
#define ETH_TYPE_EAPOL	     0x888eU
#define ETH_TYPE_LLDP	     0x88ccU

/* RFC 826, for Ethernet and IPv4. */
#define ARP_SIZE       28U
#define ARP_LENGTHS    4U
#define ARP_SENDER_MAC 8U
#define ARP_SENDER_IP  14U

/* RFC 2131 and 2132. */
#define DHCP_CLIENT_IP	    12U
#define DHCP_YOUR_IP	    16U
#define DHCP_CLIENT_MAC	    28U
#define DHCP_OPTIONS	    240U
#define DHCP_OPTIONS_MAX    96U
#define OPTION_PAD	    0U
#define OPTION_REQUESTED_IP 50U
#define OPTION_OVERLOAD	    52U
#define OPTION_CLIENT_ID    61U
#define OPTION_END	    255U

/* Frames that the switch consumes, and that can make it close the port. */
static bool is_link_control(const uint8_t *frame, uint16_t type)
{
	uint32_t prefix = cna_be32(frame);
	uint16_t suffix = cna_be16(&frame[4]);

	/* IEEE 802.1's group addresses, then Cisco's (CDP, DTP, PVST+). */
	return ((prefix == 0x0180c200U) && (suffix <= 0x002fU)) ||
	       ((prefix == 0x01000cccU) && ((suffix | 1U) == 0xcccdU)) ||
	       (type == ETH_TYPE_SLOW) || (type == ETH_TYPE_EAPOL) ||
	       (type == ETH_TYPE_LLDP);
}

static enum t_tx_verdict judge_arp(const struct cna_endpoint *trusted,
				   const uint8_t *arp, size_t size)
{
	if ((size < ARP_SIZE) || (cna_be16(&arp[ARP_LENGTHS]) != 0x0604U)) {
		return T_TX_MALFORMED;
	}
	/* guard: arp-sender */
	if (cna_is_mac(trusted, &arp[ARP_SENDER_MAC]) ||
	    cna_is_ip(trusted, cna_be32(&arp[ARP_SENDER_IP]))) {
		return T_TX_IDENTITY;
	}
	return T_TX_PASS;
}

/*
 * A server joins repeated options (RFC 3396) and follows overloaded fields.
 * Either could hide an identity from us, so both are refused.
 */
static enum t_tx_verdict judge_option(const struct cna_endpoint *trusted,
				      const uint8_t *option, bool *seen_id)
{
	const uint8_t *value = &option[2];
	size_t size = option[1];
	bool claims = false;

	if (option[0] == OPTION_REQUESTED_IP) {
		if (size != sizeof(uint32_t)) {
			return T_TX_MALFORMED;
		}
		claims = cna_is_ip(trusted, cna_be32(value));
	} else if (option[0] == OPTION_CLIENT_ID) {
		if (*seen_id) {
			return T_TX_MALFORMED;
		}
		/* guard: one-client-id */
		*seen_id = true;
		claims = (size >= CNA_MAC_SIZE) &&
			 cna_is_mac(trusted, &value[size - CNA_MAC_SIZE]);
	} else if (option[0] == OPTION_OVERLOAD) {
		return T_TX_MALFORMED;
	}
	return claims ? T_TX_IDENTITY : T_TX_PASS;
}

static enum t_tx_verdict judge_options(const struct cna_endpoint *trusted,
				       const uint8_t *dhcp, size_t size)
{
	size_t at = DHCP_OPTIONS;
	bool seen_id = false;

	for (uint32_t i = 0U; i < DHCP_OPTIONS_MAX; i++) {
		enum t_tx_verdict verdict;

		if ((at == size) || (dhcp[at] == OPTION_END)) {
			return T_TX_PASS;
		}
		if (dhcp[at] == OPTION_PAD) {
			at++;
			continue;
		}
		if ((at + 2U > size) || (at + 2U + dhcp[at + 1U] > size)) {
			break;
		}
		verdict = judge_option(trusted, &dhcp[at], &seen_id);
		if (verdict != T_TX_PASS) {
			return verdict;
		}
		at += 2U + dhcp[at + 1U];
	}
	return T_TX_MALFORMED;
}

static enum t_tx_verdict judge_dhcp(const struct cna_endpoint *trusted,
				    const struct cna_headers *headers)
{
	uint32_t start = headers->ip_header_size + UDP_HEADER_SIZE;
	uint32_t size = headers->ip_size - start;
	const uint8_t *dhcp = &headers->payload[start];

	/* A later fragment could rewrite what is checked here. */
	if (((headers->fragment & IPV4_MORE_FRAGMENTS) != 0U) ||
	    (size < DHCP_OPTIONS)) {
		return T_TX_MALFORMED;
	}
	/* guard: dhcp-client */
	if (cna_is_mac(trusted, &dhcp[DHCP_CLIENT_MAC]) ||
	    cna_is_ip(trusted, cna_be32(&dhcp[DHCP_CLIENT_IP])) ||
	    cna_is_ip(trusted, cna_be32(&dhcp[DHCP_YOUR_IP]))) {
		return T_TX_IDENTITY;
	}
	if (headers->destination_port == DHCP_CLIENT_PORT) {
		return T_TX_PASS;
	}
	return judge_options(trusted, dhcp, size);
}

enum t_tx_verdict t_tx_filter(const struct cna_setup *setup,
			      const uint8_t *frame, size_t length)
{
	const struct cna_endpoint *trusted = &setup->trusted;
	struct cna_headers headers;
	bool has_trusted_ip;

	cna_parse_headers(frame, length, &headers);
	if (headers.malformed) {
		return T_TX_MALFORMED;
	}
	/* guard: link-control */
	if ((headers.type == ETH_TYPE_MAC_CONTROL) ||
	    (!setup->allow_link_control &&
	     is_link_control(frame, headers.type))) {
		return T_TX_LINK_CONTROL;
	}

	has_trusted_ip = cna_is_ip(trusted, headers.ip_source);
	if (trusted->shared) {
		return (has_trusted_ip &&
			(headers.source_port == trusted->port))
			       ? T_TX_IDENTITY
			       : T_TX_PASS;
	}
	/* guard: trusted-source */
	if (has_trusted_ip || cna_is_mac(trusted, &frame[CNA_MAC_SIZE])) {
		return T_TX_IDENTITY;
	}
	/* A router would send it back, as if from any peer that Linux likes. */
	if (cna_is_ip(trusted, headers.ip_destination)) {
		return T_TX_IDENTITY;
	}
	if (headers.type == ETH_TYPE_ARP) {
		return judge_arp(trusted, headers.payload,
				 headers.payload_size);
	}
	if ((headers.destination_port == DHCP_SERVER_PORT) ||
	    (headers.destination_port == DHCP_CLIENT_PORT)) {
		return judge_dhcp(trusted, &headers);
	}
	return T_TX_PASS;
}
