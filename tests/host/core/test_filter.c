/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* G4: the outgoing filter, as a pure function. */

#include <stdlib.h>

#include "system.h"
#include "t_tx.h"

#define TRUSTED_MAC 2, 0x43, 0x4e, 0x41, 0, 2
#define LINUX_MAC   2, 0x43, 0x4e, 0x41, 0, 1

#define DHCP(...)                                                    \
	frame_dhcp_request(&LINUX, (const uint8_t[]){ __VA_ARGS__ }, \
			   sizeof((const uint8_t[]){ __VA_ARGS__ }))

/* On a copy of the exact size, so that the sanitizer sees any read past it. */
static enum t_tx_verdict judge(struct frame frame)
{
	uint8_t *copy = memcpy(malloc(frame.length), frame.bytes, frame.length);
	enum t_tx_verdict verdict =
		t_tx_filter(&board.setup, copy, frame.length);

	free(copy);
	return verdict;
}

/* The verdict holds for the bare frame and under every kind of wrapper. */
static void assert_verdict(struct frame frame, enum t_tx_verdict verdict)
{
	const uint16_t tags[] = { 0x8100, 0x88a8, 0x9100 };
	struct frame snap = frame;

	assert_int_equal(judge(frame), verdict);
	frame_add_snap(&snap);
	assert_int_equal(judge(snap), verdict);
	for (size_t i = 0; i < ARRAY_SIZE(tags); i++) {
		frame_add_tag(&frame, tags[i]);
		frame_add_tag(&snap, tags[i]);
		assert_int_equal(judge(frame), verdict);
		assert_int_equal(judge(snap), verdict);
	}
}

static struct frame with_trusted_mac(struct frame frame, size_t at)
{
	frame_put_mac(&frame, at, &TRUSTED);
	return frame;
}

static struct frame to_group(uint64_t mac)
{
	return frame_with(frame_ethernet(&LINUX, &PEER, 0x88b5, 60), 0, 6, mac);
}

static struct frame of_type(uint16_t type)
{
	return frame_ethernet(&LINUX, &PEER, type, 60);
}

TEST(ordinary_frames_pass)
{
	struct frame udp = frame_udp(&LINUX, &PEER, 100);

	assert_verdict(udp, T_TX_PASS);
	assert_verdict(frame_with(udp, AT_IP_FRAGMENT, 2, 0x2000), T_TX_PASS);
	assert_verdict(frame_udp(&SHARED, &PEER, 60), T_TX_PASS);
	assert_verdict(frame_ping(&LINUX, &PEER, 60), T_TX_PASS);
	assert_verdict(frame_arp_request(&LINUX, TRUSTED.ip), T_TX_PASS);
	assert_verdict(frame_with(of_type(0x86dd), AT_IP, 2, 0xaaaa),
		       T_TX_PASS);
	assert_int_equal(judge(of_type(46)), T_TX_PASS);
	assert_verdict(DHCP(53, 1, 3, 0, 61, 7, 1, LINUX_MAC, 50, 4, 192, 0, 2,
			    1, 255),
		       T_TX_PASS);
}

TEST(the_trusted_source_mac_is_dropped)
{
	assert_verdict(with_trusted_mac(of_type(0x86dd), AT_SOURCE_MAC),
		       T_TX_IDENTITY);
}

TEST(the_trusted_source_ip_is_dropped)
{
	struct frame frame = frame_with(frame_ping(&LINUX, &PEER, 60),
					AT_IP_SOURCE, 4, TRUSTED.ip);

	assert_verdict(frame, T_TX_IDENTITY);
	assert_verdict(frame_with(frame, AT_IP_FRAGMENT, 2, 100),
		       T_TX_IDENTITY);
}

TEST(linux_cannot_reach_the_service_through_a_router)
{
	assert_verdict(frame_with(frame_udp(&LINUX, &PEER, 60),
				  AT_IP_DESTINATION, 4, TRUSTED.ip),
		       T_TX_IDENTITY);
}

TEST(arp_that_speaks_for_the_trusted_endpoint_is_dropped)
{
	for (unsigned int operation = 1; operation <= 2; operation++) {
		struct frame arp =
			frame_with(frame_arp_request(&LINUX, PEER.ip),
				   AT_ARP_OPERATION, 2, operation);

		assert_verdict(frame_with(arp, AT_ARP_SENDER_IP, 4, TRUSTED.ip),
			       T_TX_IDENTITY);
		assert_verdict(with_trusted_mac(arp, AT_ARP_SENDER_MAC),
			       T_TX_IDENTITY);
	}
}

TEST(arp_of_another_shape_is_dropped)
{
	struct frame arp = frame_arp_request(&LINUX, PEER.ip);

	assert_verdict(frame_with(arp, AT_ARP_LENGTHS, 2, 0x0804),
		       T_TX_MALFORMED);
	arp.length = AT_IP + 28;
	assert_verdict(arp, T_TX_PASS);
	while (--arp.length >= CNA_FRAME_MIN) {
		assert_verdict(arp, T_TX_MALFORMED);
	}
}

TEST(dhcp_for_the_trusted_endpoint_is_dropped)
{
	struct frame request = DHCP(255);
	struct frame options = with_trusted_mac(request, AT_DHCP_CLIENT_MAC);

	assert_verdict(options, T_TX_IDENTITY);
	frame_add_ip_options(&options, 8);
	assert_verdict(options, T_TX_IDENTITY);
	assert_verdict(frame_with(request, AT_DHCP_CLIENT_IP, 4, TRUSTED.ip),
		       T_TX_IDENTITY);
	assert_verdict(DHCP(0, 0, 53, 1, 4, 50, 4, 192, 0, 2, 2, 255),
		       T_TX_IDENTITY);
	assert_verdict(DHCP(61, 7, 1, TRUSTED_MAC), T_TX_IDENTITY);
	assert_verdict(DHCP(61, 6, TRUSTED_MAC), T_TX_IDENTITY);
	assert_verdict(DHCP(255, 61, 7, 1, TRUSTED_MAC), T_TX_PASS);
	assert_verdict(DHCP(12, 3, 2, 0x43, 0x4e, 61, 1, 2), T_TX_PASS);
}

TEST(linux_may_serve_dhcp_but_not_give_the_trusted_address_away)
{
	struct frame offer =
		frame_with(DHCP(52, 1, 3, 255), AT_UDP, 4, 67 << 16 | 68);

	assert_verdict(offer, T_TX_PASS);
	assert_verdict(frame_with(offer, AT_DHCP_YOUR_IP, 4, TRUSTED.ip),
		       T_TX_IDENTITY);
}

TEST(dhcp_that_could_hide_an_identity_is_dropped)
{
	uint8_t padded[200] = { [190] = 61, 6, TRUSTED_MAC };

	assert_verdict(DHCP(50, 2, 192, 0, 50, 2, 2, 2), T_TX_MALFORMED);
	assert_verdict(DHCP(61, 3, 2, 0x43, 0x4e, 61, 3, 0x41, 0, 2),
		       T_TX_MALFORMED);
	assert_verdict(DHCP(52, 1, 3, 255), T_TX_MALFORMED);
	assert_verdict(frame_with(DHCP(255), AT_IP_FRAGMENT, 2, 0x2000),
		       T_TX_MALFORMED);
	assert_int_not_equal(
		judge(frame_dhcp_request(&LINUX, padded, sizeof(padded))),
		T_TX_PASS);
}

TEST(truncated_dhcp_is_dropped)
{
	struct frame frame = DHCP(61, 7, 1, LINUX_MAC);

	while (--frame.length >= AT_UDP) {
		frame_put(&frame, AT_IP_LENGTH, 2, frame.length - AT_IP);
		assert_verdict(frame, frame.length == AT_DHCP_OPTIONS
					      ? T_TX_PASS
					      : T_TX_MALFORMED);
	}
}

TEST(ip_that_cannot_be_judged_is_dropped)
{
	struct frame frame = frame_ping(&LINUX, &PEER, 60);

	assert_verdict(frame_with(frame, AT_IP, 1, 0x65), T_TX_MALFORMED);
	assert_verdict(frame_with(frame, AT_IP, 1, 0x44), T_TX_MALFORMED);
	assert_verdict(frame_with(frame, AT_IP, 1, 0x4f), T_TX_MALFORMED);
	while (--frame.length >= CNA_FRAME_MIN) {
		assert_verdict(frame, T_TX_MALFORMED);
	}
}

TEST(too_many_or_truncated_wrappers_are_dropped)
{
	struct frame frame = of_type(0x86dd);

	for (unsigned int tags = 1; tags <= 6; tags++) {
		frame_add_tag(&frame, 0x8100);
		assert_int_equal(judge(frame),
				 tags <= 4 ? T_TX_PASS : T_TX_MALFORMED);
	}
	for (frame.length = CNA_FRAME_MIN; frame.length < 30; frame.length++) {
		assert_int_equal(judge(frame), T_TX_MALFORMED);
	}
}

TEST(pause_frames_are_always_dropped)
{
	assert_verdict(of_type(0x8808), T_TX_LINK_CONTROL);
	board.setup.allow_link_control = true;
	assert_verdict(of_type(0x8808), T_TX_LINK_CONTROL);
	board_use_addresses(&SHARED);
	assert_verdict(of_type(0x8808), T_TX_LINK_CONTROL);
}

TEST(link_control_is_dropped_unless_it_is_allowed)
{
	const struct frame frames[] = {
		to_group(0x0180c2000000), to_group(0x0180c200002f),
		to_group(0x01000ccccccc), to_group(0x01000ccccccd),
		of_type(0x8809),	  of_type(0x888e),
		of_type(0x88cc),
	};

	for (size_t i = 0; i < ARRAY_SIZE(frames); i++) {
		board.setup.allow_link_control = false;
		assert_verdict(frames[i], T_TX_LINK_CONTROL);
		board.setup.allow_link_control = true;
		assert_verdict(frames[i], T_TX_PASS);
		assert_verdict(with_trusted_mac(frames[i], AT_SOURCE_MAC),
			       T_TX_IDENTITY);
	}
}

TEST(neighbours_of_the_link_control_addresses_pass)
{
	assert_verdict(to_group(0x0180c2000030), T_TX_PASS);
	assert_verdict(to_group(0x01000cccccce), T_TX_PASS);
}

TEST(shared_addressing_reserves_only_the_port)
{
	struct frame forged = frame_udp(&SHARED, &PEER, 60);

	board_use_addresses(&SHARED);
	assert_verdict(frame_udp(&LINUX, &PEER, 60), T_TX_PASS);
	assert_verdict(frame_arp_request(&LINUX, PEER.ip), T_TX_PASS);
	assert_verdict(frame_with(forged, AT_IP_SOURCE, 4, PEER.ip), T_TX_PASS);
	assert_verdict(forged, T_TX_IDENTITY);
	frame_add_ip_options(&forged, 12);
	assert_verdict(forged, T_TX_IDENTITY);
}
