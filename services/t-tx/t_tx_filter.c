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

/* RFC 791 and 792. An error quotes the IP header that caused it. */
#define IPV4_PROTOCOL	    9U
#define PROTOCOL_ICMP	    1U
#define ICMP_UNREACHABLE    3U
#define ICMP_REDIRECT	    5U
#define ICMP_TIME_EXCEEDED  11U
#define ICMP_BAD_PARAMETER  12U
#define ICMP_QUOTED_TARGET  24U
#define ICMP_ERROR_SIZE_MIN 28U

/* A bit for how each address ends spares most frames the search. */
static struct {
	uint64_t ip_endings;
	uint64_t mac_endings;
	struct cna_peer all[CNA_PEERS_MAX];
} peers;

static uint64_t ending(uint32_t value)
{
	return 1ULL << (value % 64U);
}

void t_tx_set_peers(const struct cna_peer_table *table)
{
	peers.ip_endings = 0U;
	peers.mac_endings = 0U;
	for (size_t i = 0U; i < CNA_PEERS_MAX; i++) {
		peers.all[i] = table->peers[i];
		peers.ip_endings |= ending(peers.all[i].ip);
		peers.mac_endings |= ending(peers.all[i].mac[5]);
	}
}

static bool is_peer_ip(uint32_t ip)
{
	if (((peers.ip_endings & ending(ip)) == 0U) || (ip == 0U)) {
		return false;
	}
	for (size_t i = 0U; i < CNA_PEERS_MAX; i++) {
		if (peers.all[i].ip == ip) {
			return true;
		}
	}
	return false;
}

static bool is_peer_mac(const struct cna_setup *setup, const uint8_t *mac)
{
	if (((peers.mac_endings & ending(mac[5])) == 0U) ||
	    /* guard: linux-keeps-its-mac */
	    cna_same_mac(mac, setup->linux_mac)) {
		return false;
	}
	for (size_t i = 0U; i < CNA_PEERS_MAX; i++) {
		if (cna_same_mac(mac, peers.all[i].mac)) {
			return (cna_be32(mac) | cna_be16(&mac[4])) != 0U;
		}
	}
	return false;
}

/* Whether Linux may speak for this MAC address, and for this IP address or 0.
 */
static inline enum t_tx_verdict judge_claim(const struct cna_setup *setup,
					    const uint8_t *mac, uint32_t ip)
{
	const struct cna_endpoint *trusted = &setup->trusted;

	if (!trusted->shared &&
	    (cna_is_ip(trusted, ip) || cna_same_mac(mac, trusted->mac))) {
		return T_TX_IDENTITY;
	}
	if (setup->strict_ip != 0U) {
		/* guard: strict-addresses */
		bool is_own = cna_same_mac(mac, setup->linux_mac) &&
			      ((ip == 0U) || (ip == setup->strict_ip));

		return is_own ? T_TX_PASS : T_TX_NOT_OWN;
	}
	if (/* guard: peer-ip */ is_peer_ip(ip) ||
	    /* guard: peer-mac */ is_peer_mac(setup, mac)) {
		return T_TX_PEER;
	}
	return T_TX_PASS;
}

static bool is_link_control_type(uint16_t type)
{
	return (type == ETH_TYPE_SLOW) || (type == ETH_TYPE_EAPOL) ||
	       (type == ETH_TYPE_LLDP);
}

/* Frames that the switch consumes, and that can make it close the port. */
static bool is_link_control(const uint8_t *frame, uint16_t type)
{
	uint32_t prefix = cna_be32(frame);
	uint16_t suffix = cna_be16(&frame[4]);

	/* IEEE 802.1's group addresses, then Cisco's (CDP, DTP, PVST+). */
	return ((prefix == 0x0180c200U) && (suffix <= 0x002fU)) ||
	       ((prefix == 0x01000cccU) && ((suffix | 1U) == 0xcccdU)) ||
	       is_link_control_type(type);
}

/* Any other protocol has addresses of its own, and none is known as Linux's. */
static bool suits_strict_host(const struct cna_headers *headers)
{
	return (headers->ip_source != 0U) ||
	       (headers->destination_port == DHCP_SERVER_PORT) ||
	       (headers->type == ETH_TYPE_ARP) ||
	       is_link_control_type(headers->type);
}

static enum t_tx_verdict judge_arp(const struct cna_setup *setup,
				   const uint8_t *arp, size_t size)
{
	if ((size < ARP_SIZE) || (cna_be16(&arp[ARP_LENGTHS]) != 0x0604U)) {
		return T_TX_MALFORMED;
	}
	return judge_claim(setup, &arp[ARP_SENDER_MAC],
			   cna_be32(&arp[ARP_SENDER_IP]));
}

/* Only a router on the way to the service could report an error about it. */
static enum t_tx_verdict judge_icmp(const struct cna_endpoint *trusted,
				    const struct cna_headers *headers)
{
	const uint8_t *icmp = &headers->payload[headers->ip_header_size];
	uint32_t size = (uint32_t)headers->ip_size - headers->ip_header_size;
	uint32_t target;

	if (((headers->fragment & IPV4_OFFSET_BITS) != 0U) || (size == 0U) ||
	    (((icmp[0] < ICMP_UNREACHABLE) || (icmp[0] > ICMP_REDIRECT)) &&
	     (icmp[0] != ICMP_TIME_EXCEEDED) &&
	     (icmp[0] != ICMP_BAD_PARAMETER))) {
		return T_TX_PASS;
	}
	/* guard: whole-icmp-error */
	if (((headers->fragment & IPV4_MORE_FRAGMENTS) != 0U) ||
	    (size < ICMP_ERROR_SIZE_MIN)) {
		return T_TX_MALFORMED;
	}
	target = cna_be32(&icmp[ICMP_QUOTED_TARGET]);
	if (/* guard: error-about-service */ cna_is_ip(trusted, target) ||
	    (/* guard: peer-redirect */ (icmp[0] == ICMP_REDIRECT) &&
	     (is_peer_ip(headers->ip_destination) || is_peer_ip(target)))) {
		return T_TX_PEER;
	}
	return T_TX_PASS;
}

/*
 * A server joins repeated options (RFC 3396) and follows overloaded fields.
 * Either could hide an identity from us, so both are refused.
 */
static enum t_tx_verdict judge_option(const struct cna_setup *setup,
				      const uint8_t *option, bool *seen_id)
{
	const uint8_t *value = &option[2];
	size_t size = option[1];
	enum t_tx_verdict verdict = T_TX_PASS;

	if (option[0] == OPTION_REQUESTED_IP) {
		if (size != sizeof(uint32_t)) {
			return T_TX_MALFORMED;
		}
		verdict = judge_claim(setup, setup->linux_mac, cna_be32(value));
	} else if (option[0] == OPTION_CLIENT_ID) {
		if (*seen_id) {
			return T_TX_MALFORMED;
		}
		/* guard: one-client-id */
		*seen_id = true;
		if (size >= CNA_MAC_SIZE) {
			verdict = judge_claim(setup,
					      &value[size - CNA_MAC_SIZE], 0U);
		}
		/* Longer than a type and an address, it may end in anything. */
		if ((verdict == T_TX_NOT_OWN) && (size > 1U + CNA_MAC_SIZE)) {
			return T_TX_PASS;
		}
	} else if (option[0] == OPTION_OVERLOAD) {
		return T_TX_MALFORMED;
	}
	return verdict;
}

static enum t_tx_verdict judge_options(const struct cna_setup *setup,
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
		verdict = judge_option(setup, &dhcp[at], &seen_id);
		if (verdict != T_TX_PASS) {
			return verdict;
		}
		at += 2U + dhcp[at + 1U];
	}
	return T_TX_MALFORMED;
}

static enum t_tx_verdict judge_dhcp(const struct cna_setup *setup,
				    const struct cna_headers *headers)
{
	uint32_t start = headers->ip_header_size + UDP_HEADER_SIZE;
	uint32_t size = headers->ip_size - start;
	const uint8_t *dhcp = &headers->payload[start];
	enum t_tx_verdict verdict;

	/* A later fragment could rewrite what is checked here. */
	if (((headers->fragment & IPV4_MORE_FRAGMENTS) != 0U) ||
	    (size < DHCP_OPTIONS)) {
		return T_TX_MALFORMED;
	}
	verdict = judge_claim(setup, &dhcp[DHCP_CLIENT_MAC],
			      cna_be32(&dhcp[DHCP_CLIENT_IP]));
	if (verdict == T_TX_PASS) {
		verdict = judge_claim(setup, setup->linux_mac,
				      cna_be32(&dhcp[DHCP_YOUR_IP]));
	}
	/* guard: dhcp-client */
	if ((verdict != T_TX_PASS) ||
	    (headers->destination_port == DHCP_CLIENT_PORT)) {
		return verdict;
	}
	return judge_options(setup, dhcp, size);
}

enum t_tx_verdict t_tx_filter(const struct cna_setup *setup,
			      const uint8_t *frame, size_t length)
{
	const struct cna_endpoint *trusted = &setup->trusted;
	struct cna_headers headers;
	enum t_tx_verdict verdict;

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

	if (trusted->shared) {
		if (cna_is_ip(trusted, headers.ip_source) &&
		    (headers.source_port == trusted->port)) {
			return T_TX_IDENTITY;
		}
		if (setup->strict_ip == 0U) {
			return T_TX_PASS;
		}
	} else if (cna_is_ip(trusted, headers.ip_destination)) {
		/* A router would send it back, as if from any peer at all. */
		return T_TX_IDENTITY;
	}
	verdict = judge_claim(setup, &frame[CNA_MAC_SIZE], headers.ip_source);
	/* guard: trusted-source */
	if (verdict != T_TX_PASS) {
		return verdict;
	}
	/* guard: strict-protocols */
	if ((setup->strict_ip != 0U) && !suits_strict_host(&headers)) {
		return T_TX_NOT_OWN;
	}
	/* guard: arp-sender */
	if (headers.type == ETH_TYPE_ARP) {
		return judge_arp(setup, headers.payload, headers.payload_size);
	}
	if ((headers.destination_port == DHCP_SERVER_PORT) ||
	    (headers.destination_port == DHCP_CLIENT_PORT)) {
		return judge_dhcp(setup, &headers);
	}
	if ((headers.type == ETH_TYPE_IPV4) &&
	    (headers.payload[IPV4_PROTOCOL] == PROTOCOL_ICMP) &&
	    !trusted->shared) {
		return judge_icmp(trusted, &headers);
	}
	return T_TX_PASS;
}
