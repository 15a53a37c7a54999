/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <string.h>

#include "frame.h"

const struct party LINUX = { { 2, 0x43, 0x4e, 0x41, 0, 1 }, 5000, 0xc0000201 };
const struct party TRUSTED = { { 2, 0x43, 0x4e, 0x41, 0, 2 }, 7, 0xc0000202 };
const struct party SHARED = { { 2, 0x43, 0x4e, 0x41, 0, 1 }, 7, 0xc0000201 };
const struct party PEER = { { 2, 0x50, 0x45, 0x45, 0, 9 }, 6000, 0xc0000264 };
const struct party EVERYONE = { { 255, 255, 255, 255, 255, 255 }, 9, ~0U };

uint64_t frame_get(const struct frame *frame, size_t at, size_t size)
{
	uint64_t value = 0;

	for (size_t i = 0; i < size; i++) {
		value = (value << 8) | frame->bytes[at + i];
	}
	return value;
}

void frame_put(struct frame *frame, size_t at, size_t size, uint64_t value)
{
	for (size_t i = 0; i < size; i++) {
		frame->bytes[at + i] = (uint8_t)(value >> (8 * (size - 1 - i)));
	}
}

void frame_put_mac(struct frame *frame, size_t at, const struct party *party)
{
	memcpy(&frame->bytes[at], party->mac, sizeof(party->mac));
}

uint16_t frame_checksum(const struct frame *frame, size_t at, size_t size)
{
	uint32_t sum = 0;

	for (size_t i = 0; i < size; i++) {
		sum += (uint32_t)frame->bytes[at + i] << (i % 2 == 0 ? 8 : 0);
	}
	while (sum > 0xffff) {
		sum -= 0xffff;
	}
	return (uint16_t)~sum;
}

void frame_fix_ip_checksum(struct frame *frame)
{
	size_t size = (size_t)(frame->bytes[AT_IP] & 15) * 4;

	frame_put(frame, AT_IP + 10, 2, 0);
	frame_put(frame, AT_IP + 10, 2, frame_checksum(frame, AT_IP, size));
}

struct frame frame_with(struct frame frame, size_t at, size_t size,
			uint64_t value)
{
	frame_put(&frame, at, size, value);
	return frame;
}

struct frame frame_ethernet(const struct party *from, const struct party *to,
			    uint16_t type, size_t length)
{
	struct frame frame;

	frame.length = length;
	for (size_t i = 0; i < length; i++) {
		frame.bytes[i] = (uint8_t)(i + length);
	}
	frame_put_mac(&frame, 0, to);
	frame_put_mac(&frame, AT_SOURCE_MAC, from);
	frame_put(&frame, AT_TYPE, 2, type);
	return frame;
}

static void put_ip(struct frame *frame, const struct party *from,
		   const struct party *to, uint8_t protocol)
{
	frame_put(frame, AT_IP, 2, 0x4500);
	frame_put(frame, AT_IP_LENGTH, 2, frame->length - AT_IP);
	frame_put(frame, AT_IP_LENGTH + 2, 4, 0);
	frame_put(frame, AT_IP_TTL, 1, 64);
	frame_put(frame, AT_IP_PROTOCOL, 1, protocol);
	frame_put(frame, AT_IP_SOURCE, 4, from->ip);
	frame_put(frame, AT_IP_DESTINATION, 4, to->ip);
	frame_fix_ip_checksum(frame);
}

struct frame frame_udp(const struct party *from, const struct party *to,
		       size_t length)
{
	struct frame frame = frame_ethernet(from, to, 0x0800, length);

	put_ip(&frame, from, to, 17);
	frame_put(&frame, AT_UDP, 2, from->port);
	frame_put(&frame, AT_UDP + 2, 2, to->port);
	frame_put(&frame, AT_UDP_LENGTH, 2, length - AT_UDP);
	frame_put(&frame, AT_UDP_CHECKSUM, 2, 0);
	return frame;
}

struct frame frame_ping(const struct party *from, const struct party *to,
			size_t length)
{
	struct frame frame = frame_ethernet(from, to, 0x0800, length);

	put_ip(&frame, from, to, 1);
	frame_put(&frame, AT_UDP, 4, 0x08000000);
	frame_put(&frame, AT_UDP + 2, 2,
		  frame_checksum(&frame, AT_UDP, length - AT_UDP));
	return frame;
}

struct frame frame_arp_request(const struct party *from, uint32_t ip)
{
	struct frame frame = frame_ethernet(from, &EVERYONE, 0x0806, 60);

	frame_put(&frame, AT_IP, 8, 0x0001080006040001);
	frame_put_mac(&frame, AT_ARP_SENDER_MAC, from);
	frame_put(&frame, AT_ARP_SENDER_IP, 4, from->ip);
	frame_put(&frame, AT_ARP_TARGET_MAC, 6, 0);
	frame_put(&frame, AT_ARP_TARGET_IP, 4, ip);
	return frame;
}

struct frame frame_dhcp_request(const struct party *from,
				const uint8_t *options, size_t size)
{
	struct frame frame = frame_udp(from, &EVERYONE, AT_DHCP_OPTIONS + size);

	frame_put(&frame, AT_UDP, 2, 68);
	frame_put(&frame, AT_UDP + 2, 2, 67);
	memset(&frame.bytes[AT_UDP_DATA], 0, AT_DHCP_OPTIONS - AT_UDP_DATA);
	frame_put(&frame, AT_UDP_DATA, 3, 0x010106);
	frame_put_mac(&frame, AT_DHCP_CLIENT_MAC, from);
	frame_put(&frame, AT_DHCP_OPTIONS - 4, 4, 0x63825363);
	memcpy(&frame.bytes[AT_DHCP_OPTIONS], options, size);
	return frame;
}

static void open_gap(struct frame *frame, size_t at, size_t size)
{
	memmove(&frame->bytes[at + size], &frame->bytes[at],
		frame->length - at);
	frame->length += size;
}

void frame_add_tag(struct frame *frame, uint16_t tag_type)
{
	open_gap(frame, AT_TYPE, 4);
	frame_put(frame, AT_TYPE, 2, tag_type);
	frame_put(frame, AT_TYPE + 2, 2, 0xa02a);
}

void frame_add_snap(struct frame *frame)
{
	open_gap(frame, AT_TYPE, 8);
	frame_put(frame, AT_TYPE, 2, (frame->length - AT_IP) % 1500);
	frame_put(frame, AT_TYPE + 2, 6, 0xaaaa03000000);
}

void frame_add_ip_options(struct frame *frame, size_t size)
{
	open_gap(frame, AT_UDP, size);
	memset(&frame->bytes[AT_UDP], 1, size);
	frame->bytes[AT_IP] += (uint8_t)(size / 4);
	frame_put(frame, AT_IP_LENGTH, 2, frame->length - AT_IP);
	frame_fix_ip_checksum(frame);
}
