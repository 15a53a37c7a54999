/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * The smallest useful trusted service: ARP, ping and UDP echo. Each answer is
 * the request turned round in place, so it keeps the request's VLAN tag and is
 * never longer.
 */

#include <string.h>

#include "echo_packet.h"

#define ETH_SOURCE    6U
#define ETH_TYPE      12U
#define ETH_GROUP_BIT 0x01U
#define ETH_TYPE_IPV4 0x0800U
#define ETH_TYPE_ARP  0x0806U
#define ETH_TYPE_VLAN 0x8100U
#define VLAN_TAG_SIZE 4U

#define ARP_SIZE       28U
#define ARP_REQUEST    0x0001080006040001U /* for Ethernet and IPv4 */
#define ARP_OPERATION  6U
#define ARP_REPLY      2U
#define ARP_SENDER     8U
#define ARP_TARGET     18U
#define ARP_PARTY_SIZE 10U

#define IP_FRAGMENT	   6U
#define IP_FRAGMENT_MASK   0x3fffU
#define IP_TTL		   8U
#define IP_PROTOCOL	   9U
#define IP_SOURCE	   12U
#define IP_DESTINATION	   16U
#define IP_FIRST_MULTICAST 0xe0000000U
#define PROTOCOL_ICMP	   1U
#define PROTOCOL_UDP	   17U

#define ICMP_HEADER_SIZE  8U
#define ICMP_ECHO_REQUEST 0x0800U /* type and code */
#define ICMP_CHECKSUM	  2U

/* An answer that could not be sent waits here for the next run. */
static struct packet packet;

static void swap_fields(uint8_t *first, size_t size)
{
	uint64_t value = get_field(first, size);

	put_field(first, size, get_field(&first[size], size));
	put_field(&first[size], size, value);
}

static bool answer_arp(const struct cna_endpoint *self)
{
	uint8_t *arp = &packet.bytes[packet.network];

	if ((packet.length < packet.network + ARP_SIZE) ||
	    (get_field(arp, 8U) != ARP_REQUEST) ||
	    (get_field(&arp[ARP_TARGET + CNA_MAC_SIZE], 4U) != self->ip)) {
		return false;
	}
	put_field(&arp[ARP_OPERATION], 2U, ARP_REPLY);
	(void)memcpy(&arp[ARP_TARGET], &arp[ARP_SENDER], ARP_PARTY_SIZE);
	(void)memcpy(&arp[ARP_SENDER], self->mac, CNA_MAC_SIZE);
	put_field(&arp[ARP_SENDER + CNA_MAC_SIZE], 4U, self->ip);
	packet.length = packet.network + ARP_SIZE;
	return true;
}

/* Checksums are updated, not recomputed: a damaged request gets one back. */
static bool answer_ping(uint8_t *icmp, size_t size)
{
	uint64_t sum;

	if ((size < ICMP_HEADER_SIZE) ||
	    (get_field(icmp, 2U) != ICMP_ECHO_REQUEST)) {
		return false;
	}
	sum = get_field(&icmp[ICMP_CHECKSUM], 2U) + ICMP_ECHO_REQUEST;
	put_field(icmp, 2U, 0U);
	put_field(&icmp[ICMP_CHECKSUM], 2U, sum + (sum >> 16));
	return true;
}

/* Two echo ports that answered each other would never stop. */
static bool answer_udp(const struct cna_endpoint *self, uint8_t *udp,
		       size_t size, echo_udp_hook hook)
{
	if ((size < UDP_HEADER_SIZE) ||
	    (get_field(&udp[UDP_LENGTH], 2U) != size) ||
	    (get_field(&udp[2], 2U) != self->port) ||
	    (get_field(udp, 2U) == self->port)) {
		return false;
	}
	swap_fields(udp, 2U);
	return (hook == NULL) || hook(&packet);
}

static bool answer_ip(const struct cna_endpoint *self, echo_udp_hook hook)
{
	uint8_t *ip = &packet.bytes[packet.network];
	size_t available = packet.length - packet.network;
	size_t header_size = (size_t)(ip[0] & 0xfU) * 4U;
	size_t total_size = get_field(&ip[IP_TOTAL_LENGTH], 2U);
	size_t size = total_size - header_size;

	if (((ip[0] >> 4) != 4U) || (header_size < IP_HEADER_SIZE) ||
	    (total_size < header_size) || (total_size > available) ||
	    (internet_checksum(ip, header_size) != 0U) ||
	    ((get_field(&ip[IP_FRAGMENT], 2U) & IP_FRAGMENT_MASK) != 0U) ||
	    (get_field(&ip[IP_SOURCE], 4U) >= IP_FIRST_MULTICAST) ||
	    (get_field(&ip[IP_DESTINATION], 4U) != self->ip)) {
		return false;
	}

	/* The answer carries no options. */
	if (header_size != IP_HEADER_SIZE) {
		(void)memmove(&ip[IP_HEADER_SIZE], &ip[header_size], size);
		ip[0] = 0x45U;
	}
	ip[IP_TTL] = 64U;
	swap_fields(&ip[IP_SOURCE], 4U);
	finish_ip(&packet, size);

	if (ip[IP_PROTOCOL] == PROTOCOL_ICMP) {
		return answer_ping(&ip[IP_HEADER_SIZE], size);
	}
	return (ip[IP_PROTOCOL] == PROTOCOL_UDP) &&
	       answer_udp(self, &ip[IP_HEADER_SIZE], size, hook);
}

static bool answer(const struct cna_endpoint *self, echo_udp_hook hook)
{
	uint8_t *frame = packet.bytes;
	uint64_t type = get_field(&frame[ETH_TYPE], 2U);

	packet.network = CNA_FRAME_MIN;
	if (type == ETH_TYPE_VLAN) {
		type = get_field(&frame[ETH_TYPE + VLAN_TAG_SIZE], 2U);
		packet.network += VLAN_TAG_SIZE;
	}
	if ((packet.length < packet.network + IP_HEADER_SIZE) ||
	    ((frame[ETH_SOURCE] & ETH_GROUP_BIT) != 0U)) {
		return false;
	}
	(void)memcpy(frame, &frame[ETH_SOURCE], CNA_MAC_SIZE);
	(void)memcpy(&frame[ETH_SOURCE], self->mac, CNA_MAC_SIZE);

	if (type == ETH_TYPE_ARP) {
		return answer_arp(self);
	}
	return (type == ETH_TYPE_IPV4) && answer_ip(self, hook);
}

bool echo_answer_all(echo_udp_hook hook)
{
	const struct cna_endpoint self = cna_get_endpoint();

	/* Ends because the monitor limits the frames received in one run. */
	while ((packet.length == 0U) ||
	       (cna_send(packet.bytes, packet.length) != CNA_E_AGAIN)) {
		int length = cna_receive(packet.bytes, sizeof(packet.bytes));

		packet.length = (length < 0) ? 0U : (size_t)length;
		if (length < 0) {
			return true;
		}
		if (!answer(&self, hook)) {
			packet.length = 0U;
		}
	}
	return false;
}
