/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * One frame through every parser: the outgoing filter, the classifier and the
 * echo service. An input chooses a good frame, and then edits it.
 */

#include <stdlib.h>
#include <string.h>

#include "echo_alone.h"
#include "require.h"
#include "t_rx.h"
#include "t_tx.h"

/* The start of an input. Edits follow. */
struct choices {
	uint8_t setup;
	uint8_t frame;
	uint8_t shape;
	uint8_t cut;
};

static struct frame good_frame(uint8_t choice, const struct party *trusted)
{
	static const uint8_t options[] = { 53,	 1,    3,  50, 4, 192, 0,
					   2,	 1,    61, 7,  1, 2,   0x43,
					   0x4e, 0x41, 0,  1,  0, 0,   255 };

	switch (choice % 7) {
	case 0:
		return frame_udp(&LINUX, &PEER, 100);
	case 1:
		return frame_arp_request(&LINUX, trusted->ip);
	case 2:
		return frame_dhcp_request(&LINUX, options, sizeof(options));
	case 3:
		return frame_ping(&PEER, trusted, 99);
	case 4:
		return frame_udp(&PEER, trusted, 100);
	case 5: /* a redirect */
		return frame_with(frame_ping(&LINUX, &EVERYONE, 70), AT_UDP, 1,
				  5);
	default:
		return frame_ethernet(&LINUX, &PEER, 0x88b5, 400);
	}
}

/* Addresses, types and ports that chance would seldom hit. */
static const struct {
	size_t size;
	uint64_t value;
} tokens[] = {
	{ 6, 0x02434e410002 },
	{ 4, 0xc0000202 },
	{ 6, 0x025045450009 },
	{ 4, 0xc0000264 },
	{ 6, 0x0180c2000000 },
	{ 6, 0x01000ccccccc },
	{ 2, 0x8808 },
	{ 2, 0x8809 },
	{ 2, 0x888e },
	{ 2, 0x88cc },
	{ 2, 0x88a8 },
	{ 2, 0x9100 },
	{ 2, 7 },
	{ 2, 67 },
	{ 2, 68 },
};

/* An edit is a 9-bit offset, then a token or a count of bytes that follow. */
static void edit(struct frame *frame, const uint8_t *edits, size_t size)
{
	while (size >= 2) {
		size_t at = (edits[0] | (edits[1] & 1U) << 8) % frame->length;
		size_t kind = edits[1] / 2U % (ARRAY_SIZE(tokens) + 8);
		size_t count = 0;

		if (kind < ARRAY_SIZE(tokens)) {
			frame_put(frame, at, tokens[kind].size,
				  tokens[kind].value);
		} else {
			count = kind - ARRAY_SIZE(tokens) + 1;
			count = count < size - 2 ? count : size - 2;
			memcpy(&frame->bytes[at], &edits[2], count);
		}
		edits += 2 + count;
		size -= 2 + count;
	}
}

/* The frame as a host would read it, behind any number of wrappers. */
static struct frame unwrapped(struct frame frame)
{
	for (;;) {
		uint64_t type = frame_get(&frame, AT_TYPE, 2);
		size_t size = 0;

		if (type == 0x8100 || type == 0x88a8 || type == 0x9100) {
			size = 4;
		} else if (type <= 1500 && frame.length >= 22 &&
			   frame_get(&frame, AT_IP, 6) == 0xaaaa03000000) {
			size = 8;
		}
		if (size == 0 || frame.length < AT_IP + size) {
			return frame;
		}
		frame.length -= size;
		memmove(&frame.bytes[AT_TYPE], &frame.bytes[AT_TYPE + size],
			frame.length - AT_TYPE);
	}
}

static bool has(const struct frame *frame, size_t at, size_t size,
		uint64_t value)
{
	return at + size <= frame->length &&
	       frame_get(frame, at, size) == value;
}

static bool has_mac(const struct frame *frame, size_t at,
		    const struct party *party)
{
	return at + 6 <= frame->length &&
	       memcmp(&frame->bytes[at], party->mac, 6) == 0;
}

/* 0 unless a UDP datagram starts in this frame. */
static size_t udp_offset(const struct frame *frame)
{
	if (!has(frame, AT_TYPE, 2, 0x0800) ||
	    !has(frame, AT_IP_PROTOCOL, 1, 17) ||
	    (frame_get(frame, AT_IP_FRAGMENT, 2) & 0x1fff) != 0) {
		return 0;
	}
	return AT_IP + (size_t)(frame->bytes[AT_IP] & 15) * 4;
}

static bool speaks_as(const struct frame *frame, const struct party *trusted)
{
	size_t udp = udp_offset(frame);
	bool from_ip = has(frame, AT_TYPE, 2, 0x0800) &&
		       has(frame, AT_IP_SOURCE, 4, trusted->ip);

	if (trusted == &SHARED) {
		return from_ip && udp != 0 && has(frame, udp, 2, trusted->port);
	}
	if (has(frame, AT_TYPE, 2, 0x0806) &&
	    (has_mac(frame, AT_ARP_SENDER_MAC, trusted) ||
	     has(frame, AT_ARP_SENDER_IP, 4, trusted->ip))) {
		return true;
	}
	if (udp != 0 && has(frame, udp + 2, 2, 67) &&
	    has_mac(frame, udp + AT_DHCP_CLIENT_MAC - AT_UDP, trusted)) {
		return true;
	}
	return from_ip || has_mac(frame, AT_SOURCE_MAC, trusted);
}

static bool misleads_about(const struct frame *frame, const struct party *party)
{
	size_t icmp = AT_IP + (size_t)(frame->bytes[AT_IP] & 15) * 4;

	return has(frame, AT_TYPE, 2, 0x0800) &&
	       has(frame, AT_IP_PROTOCOL, 1, 1) &&
	       (frame_get(frame, AT_IP_FRAGMENT, 2) & 0x1fff) == 0 &&
	       icmp < AT_IP + frame_get(frame, AT_IP_LENGTH, 2) &&
	       has(frame, icmp, 1, 5) && has(frame, icmp + 24, 4, party->ip);
}

static bool is_linuxs_own(const struct frame *frame)
{
	bool is_arp = has(frame, AT_TYPE, 2, 0x0806);
	size_t ip = is_arp ? AT_ARP_SENDER_IP : AT_IP_SOURCE;

	if (!has_mac(frame, AT_SOURCE_MAC, &LINUX) ||
	    (is_arp && !has_mac(frame, AT_ARP_SENDER_MAC, &LINUX))) {
		return false;
	}
	if (is_arp || has(frame, AT_TYPE, 2, 0x0800)) {
		return has(frame, ip, 4, LINUX.ip) || has(frame, ip, 4, 0);
	}
	return has(frame, AT_TYPE, 2, 0x8809) ||
	       has(frame, AT_TYPE, 2, 0x888e) || has(frame, AT_TYPE, 2, 0x88cc);
}

static void check_passed(const struct cna_setup *setup,
			 const struct frame *plain)
{
	REQUIRE(setup->trusted.shared || (!speaks_as(plain, &PEER) &&
					  !misleads_about(plain, &PEER) &&
					  !misleads_about(plain, &TRUSTED)),
		"G4: Linux spoke as a peer");
	REQUIRE(setup->strict_ip == 0 || is_linuxs_own(plain),
		"G4: a strict host spoke as another");
}

static void check_monitor(const struct cna_setup *setup,
			  const struct frame *frame,
			  const struct party *trusted)
{
	/* Of the exact size, so that the sanitizer sees any read past it. */
	uint8_t *copy =
		memcpy(malloc(frame->length), frame->bytes, frame->length);
	bool passes = t_tx_filter(setup, copy, frame->length) == T_TX_PASS;
	bool is_trusted =
		t_rx_classify(setup, copy, frame->length) == T_RX_TRUSTED;
	struct frame plain = unwrapped(*frame);
	bool to_mac = trusted == &TRUSTED && has_mac(frame, 0, trusted);
	size_t udp = udp_offset(&plain);

	free(copy);
	REQUIRE(!passes || !speaks_as(&plain, trusted), "G4: a forgery passed");
	REQUIRE(!passes || !has(&plain, AT_TYPE, 2, 0x8808),
		"G4: a pause frame passed");
	REQUIRE(is_trusted || !to_mac, "G2: Linux got the trusted MAC's frame");
	if (passes) {
		check_passed(setup, &plain);
	}
	/* Having passed, it is well formed and has few enough wrappers. */
	if (passes && udp != 0 &&
	    has(&plain, AT_IP_DESTINATION, 4, trusted->ip) &&
	    has(&plain, udp + 2, 2, trusted->port)) {
		REQUIRE(is_trusted, "G2: Linux got a trusted datagram");
	}
}

static void check_echo(const struct cna_endpoint *self,
		       const struct frame *request, const struct party *trusted)
{
	struct frame answer;
	struct frame again;

	echo_alone(self, request, 0x00, &answer);
	echo_alone(self, request, 0xff, &again);
	REQUIRE(answer.length == again.length &&
			memcmp(answer.bytes, again.bytes, answer.length) == 0,
		"echo used bytes from beyond the request");
	if (answer.length == 0) {
		return;
	}
	REQUIRE(answer.length <= request->length, "echo amplifies");
	REQUIRE((answer.bytes[0] & 1) == 0 &&
			has_mac(&answer, AT_SOURCE_MAC, trusted),
		"echo's addresses are wrong");
	answer = unwrapped(answer);
	REQUIRE(has(&answer, AT_TYPE, 2, 0x0806) ||
			(frame_checksum(&answer, AT_IP, 20) == 0 &&
			 has(&answer, AT_IP_SOURCE, 4, trusted->ip) &&
			 has(&answer, AT_IP_LENGTH, 2, answer.length - AT_IP)),
		"echo's IP header is wrong");
}

static struct frame build(const struct choices *choices, const uint8_t *edits,
			  size_t size, const struct party *trusted)
{
	struct frame frame = good_frame(choices->frame, trusted);

	if ((choices->shape & 1) != 0) {
		frame_add_ip_options(&frame, 4 + choices->shape / 32U * 4);
	}
	edit(&frame, edits, size);
	if ((choices->shape & 2) != 0 && frame.length >= AT_IP + 60) {
		frame_fix_ip_checksum(&frame);
	}
	if ((choices->shape & 4) != 0) {
		frame_add_snap(&frame);
	}
	if ((choices->shape & 8) != 0) {
		frame_add_tag(&frame, 0x8100);
	}
	if ((choices->shape & 16) != 0) {
		frame.length -=
			choices->cut % (frame.length - CNA_FRAME_MIN + 1);
	}
	return frame;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct choices choices = { 0 };
	size_t used = size < sizeof(choices) ? size : sizeof(choices);
	const struct party *trusted;
	struct cna_setup setup = { 0 };
	struct cna_peer_table table = { .peers[1].ip = PEER.ip };
	struct frame frame;

	memcpy(&choices, data, used);
	setup.allow_link_control = (choices.setup & 2) != 0;
	setup.trusted.shared = (choices.setup & 1) != 0;
	trusted = setup.trusted.shared ? &SHARED : &TRUSTED;
	memcpy(setup.trusted.mac, trusted->mac, CNA_MAC_SIZE);
	setup.trusted.ip = trusted->ip;
	setup.trusted.port = trusted->port;
	memcpy(setup.linux_mac, LINUX.mac, CNA_MAC_SIZE);
	setup.strict_ip = (choices.setup & 4) != 0 ? LINUX.ip : 0;
	memcpy(table.peers[1].mac, PEER.mac, CNA_MAC_SIZE);
	t_tx_set_peers(&table);

	frame = build(&choices, &data[used], size - used, trusted);
	check_monitor(&setup, &frame, trusted);
	check_echo(&setup.trusted, &frame, trusted);
	return 0;
}
