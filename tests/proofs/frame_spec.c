/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "frame_spec.h"

#define WRAPPERS_READ 6U

uint64_t field(const struct frame *frame, uint16_t offset, uint16_t size)
{
	uint64_t value = 0U;

	for (uint16_t i = 0U; i < size; i++) {
		size_t at = (size_t)offset + i;

		value = (value << 8) |
			((at < frame->length) ? frame->bytes[at] : 0U);
	}
	return value;
}

uint64_t mac_of(const struct cna_endpoint *endpoint)
{
	struct frame mac = { .bytes = endpoint->mac, .length = CNA_MAC_SIZE };

	return field(&mac, 0U, CNA_MAC_SIZE);
}

static void read_ethernet(struct frame *frame)
{
	uint16_t at = 12U;

	frame->destination = field(frame, 0U, 6U);

	for (uint32_t i = 0U; i <= WRAPPERS_READ; i++) {
		uint64_t type = field(frame, at, 2U);

		if ((type == 0x8100U) || (type == 0x88a8U) ||
		    (type == 0x9100U)) {
			at += 4U;
		} else if ((type < 0x0600U) &&
			   (field(frame, at + 2U, 2U) == 0xaaaaU)) {
			at += 8U;
		} else {

			frame->type = (uint16_t)type;
			break;
		}
		frame->wrappers++;
	}
	frame->payload = at + 2U;
}

static void read_ip(struct frame *frame)
{
	uint16_t ip = frame->payload;
	uint64_t first = field(frame, ip, 1U);
	uint64_t total = field(frame, ip + 2U, 2U);
	uint64_t fragment = field(frame, ip + 6U, 2U);
	uint16_t udp = (uint16_t)(ip + 4U * (first & 0xfU));

	frame->has_ip = ip + 20U <= frame->length;
	frame->ip_header_size = 4U * (first & 0xfU);
	frame->fragment = (uint16_t)fragment;
	frame->ip_source = (uint32_t)field(frame, ip + 12U, 4U);
	frame->ip_destination = (uint32_t)field(frame, ip + 16U, 4U);
	frame->ip_end = (uint16_t)(ip + total);
	frame->starts_udp = (field(frame, ip + 9U, 1U) == 17U) &&
			    ((fragment & 0x1fffU) == 0U);
	if (frame->starts_udp) {
		frame->source_port = (uint16_t)field(frame, udp, 2U);
		frame->destination_port = (uint16_t)field(frame, udp + 2U, 2U);
		frame->udp_data = udp + 8U;
	}
	frame->ip_is_valid =
		(first >= 0x45U) && (first <= 0x4fU) &&
		(ip + total <= frame->length) &&
		(ip + total >= (frame->starts_udp ? frame->udp_data : udp));
}

struct frame any_bytes(uint16_t shortest)
{
	struct frame frame = { .length = nondet_u16() & 0x7ffU };

	ASSUME((frame.length >= shortest) && (frame.length <= CNA_FRAME_MAX));
	frame.bytes = __CPROVER_allocate(frame.length, false);
	return frame;
}

struct frame any_frame(void)
{
	struct frame frame = any_bytes(CNA_FRAME_MIN);

	read_ethernet(&frame);
	if (frame.type == TYPE_IPV4) {
		read_ip(&frame);
	}
	return frame;
}

struct cna_endpoint any_endpoint(void)
{
	struct cna_endpoint endpoint;

	HAVOC(endpoint);
	endpoint.shared = nondet_flag();
	/* The configuration refuses port 0. */
	ASSUME(endpoint.port != 0U);
	return endpoint;
}

bool is_well_formed(const struct frame *frame)
{
	return (frame->wrappers <= WRAPPERS_FOLLOWED) &&
	       (frame->payload <= frame->length) &&
	       IMPLIES(frame->type == TYPE_IPV4, frame->ip_is_valid);
}
