/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Builds frames. The offsets are those of an untagged frame with no options. */

#ifndef FRAME_H
#define FRAME_H

#include <stddef.h>
#include <stdint.h>

enum {
	AT_SOURCE_MAC = 6,
	AT_TYPE = 12,
	AT_IP = 14,
	AT_IP_LENGTH = 16,
	AT_IP_FRAGMENT = 20,
	AT_IP_TTL = 22,
	AT_IP_PROTOCOL = 23,
	AT_IP_SOURCE = 26,
	AT_IP_DESTINATION = 30,
	AT_UDP = 34,
	AT_UDP_LENGTH = 38,
	AT_UDP_CHECKSUM = 40,
	AT_UDP_DATA = 42,
	AT_ARP_LENGTHS = 18,
	AT_ARP_OPERATION = 20,
	AT_ARP_SENDER_MAC = 22,
	AT_ARP_SENDER_IP = 28,
	AT_ARP_TARGET_MAC = 32,
	AT_ARP_TARGET_IP = 38,
	AT_DHCP_CLIENT_IP = AT_UDP_DATA + 12,
	AT_DHCP_YOUR_IP = AT_UDP_DATA + 16,
	AT_DHCP_CLIENT_MAC = AT_UDP_DATA + 28,
	AT_DHCP_OPTIONS = AT_UDP_DATA + 240,
};

struct frame {
	size_t length;
	uint8_t bytes[2048];
};

struct party {
	uint8_t mac[6];
	uint16_t port;
	uint32_t ip;
};

extern const struct party LINUX, TRUSTED, PEER, EVERYONE;
/* The trusted endpoint with shared addressing. */
extern const struct party SHARED;

uint64_t frame_get(const struct frame *frame, size_t at, size_t size);
void frame_put(struct frame *frame, size_t at, size_t size, uint64_t value);
struct frame frame_with(struct frame frame, size_t at, size_t size,
			uint64_t value);
void frame_put_mac(struct frame *frame, size_t at, const struct party *party);

/* Each length is the whole frame's. */
struct frame frame_ethernet(const struct party *from, const struct party *to,
			    uint16_t type, size_t length);
struct frame frame_udp(const struct party *from, const struct party *to,
		       size_t length);
struct frame frame_ping(const struct party *from, const struct party *to,
			size_t length);
struct frame frame_arp_request(const struct party *from, uint32_t ip);
struct frame frame_dhcp_request(const struct party *from,
				const uint8_t *options, size_t size);

void frame_add_tag(struct frame *frame, uint16_t tag_type);
void frame_add_snap(struct frame *frame);
void frame_add_ip_options(struct frame *frame, size_t size);

/* RFC 1071, over part of the frame. */
uint16_t frame_checksum(const struct frame *frame, size_t at, size_t size);
void frame_fix_ip_checksum(struct frame *frame);

#endif /* FRAME_H */
