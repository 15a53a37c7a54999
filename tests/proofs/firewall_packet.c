/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The firewall reads a packet as its receiver will, or refuses it. */

#include "frame_spec.h"

#define EXTENSIONS_MAX	  4U
#define DATAGRAMS	  2U
/* NOLINTBEGIN(bugprone-suspicious-include): for their statics */
#define cna_parse_headers first_stage
#include "cna_headers.c"
#undef cna_parse_headers
void cna_parse_headers(const uint8_t *frame, size_t length,
		       struct cna_headers *headers);
#include "t_packet.c"
/* NOLINTEND(bugprone-suspicious-include) */

#define TYPE_IPV6    0x86ddU
#define HEADERS_READ (EXTENSIONS_MAX + 1U)

/* What is behind the tags, which headers.c shows the core to find. */
static struct frame ip;
static uint16_t type;

/* By RFCs 791, 4302, 7045 and 8200. It follows more headers than the core. */
struct receiver {
	uint16_t at;
	uint16_t end;
	uint8_t protocol;
	uint16_t fragment_data; /* where that starts, or 0 */
	bool is_later;
	bool is_rerouted;
	bool is_lost; /* in a longer chain still */
};

void cna_parse_headers(const uint8_t *frame, size_t length,
		       struct cna_headers *headers)
{
	*headers = (struct cna_headers){ .payload = ip.bytes,
					 .payload_size = ip.length,
					 .type = type,
					 .malformed = nondet_flag() };
	if (!headers->malformed && (type == TYPE_IPV4)) {
		uint64_t first = field(&ip, 0U, 1U);
		uint64_t total = field(&ip, 2U, 2U);

		/* prove_firewall_options() takes the longer headers. */
		ASSUME((first == 0x45U) || (first == 0x46U));
		ASSUME((total >= 4U * (first & 0xfU)) && (total <= ip.length));
		headers->ip_header_size = 4U * (first & 0xfU);
		headers->ip_size = (uint16_t)total;
		headers->fragment = (uint16_t)field(&ip, 6U, 2U);
		headers->ip_source = (uint32_t)field(&ip, 12U, 4U);
		headers->ip_destination = (uint32_t)field(&ip, 16U, 4U);
	}
}

void cna_port_copy(void *to, const void *from, size_t size)
{
	CHECK(size == sizeof(datagrams[0][0].addresses),
	      "addresses are copied");
	for (uint32_t i = 0U; i < CNA_ADDRESS_WORDS; i++) {
		((uint64_t *)to)[i] = ((const uint64_t *)from)[i];
	}
}

static bool has_next(const struct receiver *receiver)
{
	uint8_t next = receiver->protocol;

	return !receiver->is_later &&
	       ((next == 51U) ||
		((type == TYPE_IPV6) &&
		 ((next == 0U) || (next == 43U) || (next == 44U) ||
		  (next == 60U) || (next == 135U) || (next == 139U) ||
		  (next == 140U))));
}

static void step(struct receiver *receiver)
{
	uint32_t word = (uint32_t)field(&ip, receiver->at, 4U);
	uint16_t units = (word >> 16) & 0xffU;

	if (receiver->protocol == 44U) {
		receiver->at += 8U;
		receiver->is_later = (word & 0xfff8U) != 0U;
		if (receiver->fragment_data == 0U) {
			receiver->fragment_data = receiver->at;
		}
	} else if (receiver->protocol == 51U) {
		receiver->at += (units + 2U) << 2;
	} else {
		receiver->at += (units + 1U) << 3;
		receiver->is_rerouted |=
			(receiver->protocol == 43U) && ((word & 0xffU) != 0U);
	}
	receiver->protocol = (uint8_t)(word >> 24);
}

static struct receiver receive(void)
{
	uint64_t start = field(&ip, 0U, 8U);
	struct receiver receiver = { .at = 40U,
				     .end = 40U + (uint16_t)(start >> 16),
				     .protocol = (uint8_t)(start >> 8) };

	if (type == TYPE_IPV4) {
		receiver.at = (start >> 54) & 0x3cU;
		receiver.end = (uint16_t)(start >> 32);
		receiver.protocol = (uint8_t)field(&ip, 9U, 1U);
		receiver.is_later = (start & 0x1fffU) != 0U;
		receiver.fragment_data =
			((start & 0x3fffU) != 0U) ? receiver.at : 0U;
	}
	for (uint32_t i = 0U; i < HEADERS_READ; i++) {
		if (has_next(&receiver)) {
			step(&receiver);
		}
	}
	receiver.is_lost = has_next(&receiver);
	return receiver;
}

static void check_addresses(const struct t_packet *packet)
{
	const uint64_t *words = packet->ip.addresses;

	if (type == TYPE_IPV4) {
		CHECK((packet->ip.family == CNA_IPV4) &&
			      (words[CNA_SOURCE_HIGH] == field(&ip, 12U, 4U)
								 << 32) &&
			      (words[CNA_DESTINATION_HIGH] ==
			       field(&ip, 16U, 4U) << 32),
		      "IPv4 addresses are the packet's");
	} else {
		CHECK((packet->ip.family == CNA_IPV6) &&
			      (words[CNA_SOURCE_HIGH] == field(&ip, 8U, 8U)) &&
			      (words[CNA_SOURCE_LOW] == field(&ip, 16U, 8U)) &&
			      (words[CNA_DESTINATION_HIGH] ==
			       field(&ip, 24U, 8U)) &&
			      (words[CNA_DESTINATION_LOW] ==
			       field(&ip, 32U, 8U)),
		      "IPv6 addresses are the packet's");
	}
}

static void check_transport(const struct t_packet *packet)
{
	const struct cna_transport *shown = &packet->ip.transport;
	struct receiver receiver = receive();

	CHECK(!receiver.is_lost && !receiver.is_rerouted,
	      "no header hides the protocol or the destination");
	CHECK(packet->ip.protocol == receiver.protocol,
	      "the protocol is the one behind every extension header");
	CHECK((receiver.fragment_data == 0U) ||
		      (receiver.fragment_data == receiver.at),
	      "a later fragment can overlap nothing that is judged");
	if (!receiver.is_later) {
		CHECK(!shown->hides_protocol &&
			      (shown->shows_ports ==
			       (receiver.at + 8U <= receiver.end)),
		      "ports are read if and only if they are in the packet");
		CHECK(IMPLIES(shown->shows_ports,
			      (((uint32_t)shown->source_port << 16) |
			       shown->destination_port) ==
				      field(&ip, receiver.at, 4U)),
		      "the ports are the packet's");
	}

	COVER((receiver.fragment_data > 1900U) && shown->shows_ports &&
		      !receiver.is_later,
	      "a first fragment behind long headers");
	COVER(receiver.is_later && shown->shows_ports,
	      "a later fragment follows its first");
}

void prove_firewall_packet(void)
{
	enum cna_direction direction =
		nondet_flag() ? CNA_TO_LINUX : CNA_FROM_LINUX;
	struct t_packet packet;

	ip = any_bytes(0U);
	type = nondet_u16();
	HAVOC(datagrams);
	if (!t_packet_read(direction, NULL, 0U, &packet)) {
		return;
	}
	CHECK((packet.direction == direction) &&
		      (packet.is_arp ==
		       ((type == TYPE_ARP) && (ip.length <= 46U))),
	      "only ARP without a trailer is taken for ARP");
	if ((type == TYPE_IPV4) || (type == TYPE_IPV6)) {
		check_addresses(&packet);
		check_transport(&packet);
	} else {
		CHECK((packet.ip.family == 0U) && !packet.finds_neighbours &&
			      (packet.ip.protocol == CNA_PROTOCOL_NOT_IP),
		      "no other type passes for IP");
	}
}

void prove_firewall_options(void)
{
	uint8_t header[36];
	uint8_t size = nondet_u8() & 0x3cU;
	uint16_t next = 20U;
	bool is_routed = false;
	bool is_plain;

	HAVOC(header);
	ASSUME((size >= 20U) && (size <= sizeof(header)));
	is_plain = has_plain_options(header, size);

	for (size_t at = 20U; at < sizeof(header); at++) {
		if ((at == next) && (at < size) && (header[at] != 0U)) {
			is_routed |=
				(header[at] == 131U) || (header[at] == 137U);
			next += ((header[at] == 1U) || (at + 1U == size))
					? 1U
					: header[at + 1U];
		}
	}
	CHECK(!(is_plain && is_routed), "no source route passes");

	COVER(is_plain && (next == sizeof(header)), "the longest list");
}
