/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <arpa/inet.h>
#include <string.h>

#include "packet.h"
#include "require.h"

static uint8_t family_of(const char *address)
{
	return strchr(address, ':') != NULL ? CNA_IPV6 : CNA_IPV4;
}

static void put_address(uint8_t *to, const char *address)
{
	int family = family_of(address) == CNA_IPV6 ? AF_INET6 : AF_INET;

	REQUIRE(inet_pton(family, address, to) == 1, "no address: %s", address);
}

static bool is_ipv6(const struct frame *frame)
{
	return frame_get(frame, AT_TYPE, 2) == 0x86dd;
}

struct frame packet_of(struct flow flow)
{
	size_t data = AT_UDP;
	struct frame frame;

	if (family_of(flow.source) == CNA_IPV4) {
		frame = frame_udp(&PEER, &PEER, data + PACKET_DATA);
		frame.bytes[AT_IP_PROTOCOL] = flow.protocol;
		put_address(&frame.bytes[AT_IP_SOURCE], flow.source);
		put_address(&frame.bytes[AT_IP_DESTINATION], flow.destination);
	} else {
		data = AT_IPV6_DATA;
		frame = frame_ethernet(&PEER, &PEER, 0x86dd,
				       data + PACKET_DATA);
		frame_put(&frame, AT_IP, 4, 0x60000000);
		frame_put(&frame, AT_IPV6_LENGTH, 2, PACKET_DATA);
		frame.bytes[AT_IPV6_NEXT] = flow.protocol;
		frame.bytes[AT_IPV6_HOP_LIMIT] = 64;
		put_address(&frame.bytes[AT_IP + 8], flow.source);
		put_address(&frame.bytes[AT_IP + 24], flow.destination);
	}
	frame_put(&frame, data, 2, flow.source_port);
	frame_put(&frame, data + 2, 2, flow.destination_port);
	return frame;
}

static void grow(struct frame *frame, size_t bytes)
{
	size_t at = is_ipv6(frame) ? AT_IPV6_LENGTH : AT_IP_LENGTH;

	frame_put(frame, at, 2, frame_get(frame, at, 2) + bytes);
}

void packet_add_extension(struct frame *frame, uint8_t type, size_t size)
{
	size_t next = is_ipv6(frame) ? AT_IPV6_NEXT : AT_IP_PROTOCOL;
	uint8_t *header = &frame->bytes[is_ipv6(frame) ? AT_IPV6_DATA : AT_UDP];

	memmove(&header[size], header,
		frame->length - (size_t)(header - frame->bytes));
	memset(header, 0, size);
	header[0] = frame->bytes[next];
	header[1] = (uint8_t)(type == AH ? size / 4 - 2 : size / 8 - 1);
	frame->bytes[next] = type;
	frame->length += size;
	grow(frame, size);
}

void packet_fragment(struct frame *frame, uint32_t id, size_t offset, bool more)
{
	if (is_ipv6(frame)) {
		packet_add_extension(frame, FRAGMENT, 8);
		frame_put(frame, AT_IPV6_DATA + 2, 2, offset | (more ? 1 : 0));
		frame_put(frame, AT_IPV6_DATA + 4, 4, id);
	} else {
		frame_put(frame, AT_IP_FRAGMENT - 2, 2, id);
		frame_put(frame, AT_IP_FRAGMENT, 2,
			  offset / 8 | (more ? 0x2000 : 0));
	}
}

void packet_shorten(struct frame *frame, size_t bytes)
{
	grow(frame, -bytes);
}

struct cna_rule rule_of(enum cna_direction direction, enum cna_action action)
{
	return (struct cna_rule){
		.direction = direction,
		.action = action,
		.protocol = CNA_ANY_PROTOCOL,
		.source.last_port = UINT16_MAX,
		.destination.last_port = UINT16_MAX,
		.packets_per_second = action == CNA_LIMIT,
		.burst = action == CNA_LIMIT,
	};
}

void rule_set_prefix(struct cna_rule *rule, struct cna_match *end,
		     const char *address, uint16_t length)
{
	rule->family = family_of(address);
	put_address(end->address, address);
	end->prefix_length = length;
}
