/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* G2: who gets a received frame, for any frame and any trusted endpoint. */

#include "enet_rx.h"
#include "frame_spec.h"
#include "t_rx.h"

#define BROADCAST 0xffffffffffffU

static enum t_rx_verdict specified(const struct cna_endpoint *trusted,
				   bool discovery, const struct frame *frame)
{
	bool readable = (frame->wrappers <= WRAPPERS_FOLLOWED) &&
			(frame->payload <= frame->length);
	bool to_mac = frame->destination == mac_of(trusted);
	bool to_ip = readable && frame->has_ip && (trusted->ip != 0U) &&
		     (frame->ip_destination == trusted->ip);
	uint16_t port = is_well_formed(frame) ? frame->destination_port : 0U;

	if (!trusted->shared && (to_mac || to_ip)) {
		return T_RX_TRUSTED;
	}
	/* A packet whose port cannot be read may be the service's. */
	if (trusted->shared && to_ip &&
	    ((port == trusted->port) || !frame->ip_is_valid)) {
		return T_RX_TRUSTED;
	}
	if ((frame->destination == BROADCAST) && readable &&
	    ((frame->type == TYPE_ARP) || (port == 68U) ||
	     (discovery && (port == 17230U)))) {
		return T_RX_BOTH;
	}
	return T_RX_LINUX;
}

void prove_classifier(void)
{
	struct cna_endpoint trusted = any_endpoint();
	struct frame frame = any_frame();
	struct cna_setup setup = { .trusted = trusted,
				   .discovery = nondet_flag() };
	enum t_rx_verdict verdict =
		t_rx_classify(&setup, frame.bytes, frame.length);

	CHECK(verdict == specified(&trusted, setup.discovery, &frame),
	      "G2: the verdict is the specified one");

	COVER((verdict == T_RX_TRUSTED) && trusted.shared &&
		      frame.ip_is_valid &&
		      (frame.wrappers == WRAPPERS_FOLLOWED) &&
		      (frame.udp_data > frame.payload + 28U),
	      "the shared port, behind four tags and IP options");
	COVER((verdict == T_RX_TRUSTED) && !trusted.shared &&
		      (frame.length == CNA_FRAME_MIN),
	      "the shortest frame, to the trusted MAC address");
	COVER((verdict == T_RX_BOTH) && (frame.type == TYPE_ARP),
	      "broadcast ARP");
	COVER((verdict == T_RX_BOTH) && frame.starts_udp, "a DHCP reply");
	COVER((verdict == T_RX_LINUX) && (frame.length == CNA_FRAME_MAX),
	      "the longest frame, for Linux");
}

void prove_shedding(void)
{
	struct cna_endpoint trusted = any_endpoint();
	struct frame frame = any_frame();
	uint8_t head[ENET_RX_HEAD];
	bool is_shed;

	for (uint16_t i = 0U; i < ENET_RX_HEAD; i++) {
		head[i] = (i < frame.length) ? frame.bytes[i] : nondet_u8();
	}
	is_shed = t_rx_is_plainly_linuxs(&trusted, head);

	CHECK(IMPLIES(is_shed, specified(&trusted, true, &frame) == T_RX_LINUX),
	      "G2: a frame that is shed by its head is Linux's alone");

	COVER(is_shed && frame.ip_is_valid, "an IPv4 packet");
	COVER(is_shed && (frame.length < ENET_RX_HEAD),
	      "a frame that is shorter than a head");
}
