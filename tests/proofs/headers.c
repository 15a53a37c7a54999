/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The header parser agrees with the specification's, on any frame. */

#include "cna_headers.h"
#include "frame_spec.h"

/* filter.c and firewall_packet.c take these for granted. */
static void check_fields(const struct cna_headers *headers,
			 const struct frame *frame)
{
	CHECK((headers->type == frame->type) &&
		      (headers->payload == &frame->bytes[frame->payload]) &&
		      (headers->payload_size == frame->length - frame->payload),
	      "the type and payload are those behind the tags");
	CHECK((headers->ip_source == frame->ip_source) &&
		      (headers->ip_destination == frame->ip_destination) &&
		      (headers->fragment == frame->fragment) &&
		      (headers->ip_header_size == frame->ip_header_size),
	      "the IP fields are the packet's, or zero");
	CHECK((headers->source_port == frame->source_port) &&
		      (headers->destination_port == frame->destination_port),
	      "the ports are the datagram's, or zero");
	CHECK(IMPLIES(frame->type == TYPE_IPV4,
		      frame->payload + headers->ip_size == frame->ip_end),
	      "the packet ends where its header says");
}

void prove_headers(void)
{
	struct frame frame = any_frame();
	struct cna_headers headers;

	cna_parse_headers(frame.bytes, frame.length, &headers);

	CHECK(headers.malformed == !is_well_formed(&frame),
	      "G4: what cannot be read to its end is malformed");
	if (!headers.malformed) {
		check_fields(&headers, &frame);
	}

	COVER(!headers.malformed && frame.starts_udp &&
		      (frame.wrappers == WRAPPERS_FOLLOWED) &&
		      (frame.length == CNA_FRAME_MAX),
	      "the longest frame, with UDP behind four tags");
	COVER(frame.wrappers > WRAPPERS_FOLLOWED, "too many tags");
}
