/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* T-RX's classifier, as a pure function. */

#include <stdlib.h>

#include "system.h"
#include "t_rx.h"

/* On a copy of the exact size, so that the sanitizer sees any read past it. */
static enum t_rx_verdict classify(struct frame frame)
{
	uint8_t *copy = memcpy(malloc(frame.length), frame.bytes, frame.length);
	enum t_rx_verdict verdict =
		t_rx_classify(&board.setup, copy, frame.length);

	free(copy);
	return verdict;
}

static struct frame dhcp_reply(const struct party *to)
{
	return frame_with(frame_udp(&PEER, to, 300), AT_UDP, 4, 67 << 16 | 68);
}

TEST(whatever_goes_to_the_trusted_mac_is_trusted)
{
	struct frame frame = frame_ethernet(&PEER, &TRUSTED, 0x86dd, 60);

	assert_int_equal(classify(frame), T_RX_TRUSTED);
	for (size_t i = 0; i < CNA_MAC_SIZE; i++) {
		assert_int_equal(classify(frame_with(frame, i, 1, 0x80)),
				 T_RX_LINUX);
	}
}

TEST(whatever_goes_to_the_trusted_ip_is_trusted)
{
	struct frame frame = frame_with(frame_ping(&PEER, &LINUX, 60),
					AT_IP_DESTINATION, 4, TRUSTED.ip);

	assert_int_equal(classify(frame), T_RX_TRUSTED);
	assert_int_equal(classify(frame_with(frame, AT_IP_FRAGMENT, 2, 100)),
			 T_RX_TRUSTED);
	assert_int_equal(classify(frame_with(frame, 0, 6, UINT64_MAX)),
			 T_RX_TRUSTED);
}

TEST(linux_keeps_the_trusted_port_number_on_its_own_address)
{
	assert_int_equal(classify(frame_udp(&PEER, &SHARED, 60)), T_RX_LINUX);
}

TEST(a_service_with_no_ip_address_claims_nothing_by_it)
{
	board.setup.trusted.ip = 0;
	assert_int_equal(classify(frame_ethernet(&PEER, &LINUX, 0x86dd, 60)),
			 T_RX_LINUX);
}

TEST(a_broadcast_for_discovery_is_for_both_only_if_that_is_on)
{
	struct frame to_all = frame_udp(&PEER, &EVERYONE, 100);
	struct frame to_linux = frame_udp(&PEER, &LINUX, 100);

	assert_int_equal(classify(frame_with(to_all, AT_UDP + 2, 2, 17230)),
			 T_RX_LINUX);
	board.setup.discovery = true;
	assert_int_equal(classify(frame_with(to_all, AT_UDP + 2, 2, 17230)),
			 T_RX_BOTH);
	assert_int_equal(classify(frame_with(to_all, AT_UDP + 2, 2, 17231)),
			 T_RX_LINUX);
	assert_int_equal(classify(frame_with(to_linux, AT_UDP + 2, 2, 17230)),
			 T_RX_LINUX);
}

TEST(broadcast_arp_and_dhcp_replies_are_for_both)
{
	struct frame arp = frame_arp_request(&PEER, LINUX.ip);

	assert_int_equal(classify(arp), T_RX_BOTH);
	assert_int_equal(classify(dhcp_reply(&EVERYONE)), T_RX_BOTH);
	assert_int_equal(classify(dhcp_reply(&LINUX)), T_RX_LINUX);
	assert_int_equal(classify(frame_udp(&PEER, &EVERYONE, 60)), T_RX_LINUX);
	assert_int_equal(classify(frame_with(arp, 0, 1, 0x01)), T_RX_LINUX);
	assert_int_equal(classify(frame_with(arp, 5, 1, 0x01)), T_RX_LINUX);
	frame_add_tag(&arp, 0x8100);
	assert_int_equal(classify(arp), T_RX_BOTH);
}

TEST(the_shared_port_is_found_behind_tags_and_options)
{
	board_use_addresses(&SHARED);
	for (size_t options = 0; options <= 40; options += 4) {
		struct frame trusted = frame_udp(&PEER, &SHARED, 60);
		struct frame other = frame_udp(&PEER, &LINUX, 60);

		frame_add_ip_options(&trusted, options);
		frame_add_ip_options(&other, options);
		for (unsigned int tags = 0; tags < 3; tags++) {
			assert_int_equal(classify(trusted), T_RX_TRUSTED);
			assert_int_equal(classify(other), T_RX_LINUX);
			frame_add_tag(&trusted, tags == 0 ? 0x8100 : 0x88a8);
			frame_add_tag(&other, 0x8100);
		}
	}
}

TEST(the_shared_port_is_only_in_a_udp_header)
{
	struct frame frame = frame_udp(&PEER, &SHARED, 60);

	board_use_addresses(&SHARED);
	assert_int_equal(classify(frame_with(frame, AT_IP_FRAGMENT, 2, 0x2000)),
			 T_RX_TRUSTED);
	assert_int_equal(classify(frame_with(frame, AT_IP_FRAGMENT, 2, 1)),
			 T_RX_LINUX);
	assert_int_equal(classify(frame_with(frame, AT_IP_PROTOCOL, 1, 6)),
			 T_RX_LINUX);
	assert_int_equal(
		classify(frame_with(frame, AT_IP_DESTINATION, 4, PEER.ip)),
		T_RX_LINUX);
}

TEST(a_first_fragment_too_short_to_show_its_port_is_kept_from_linux)
{
	struct frame frame = frame_udp(&PEER, &LINUX, 60);

	board_use_addresses(&SHARED);
	frame_put(&frame, AT_IP_FRAGMENT, 2, 0x2000);
	assert_int_equal(classify(frame_with(frame, AT_IP_LENGTH, 2, 22)),
			 T_RX_TRUSTED);
}

TEST(the_classifier_reads_nothing_past_a_truncated_frame)
{
	struct frame frame = dhcp_reply(&EVERYONE);

	frame_add_ip_options(&frame, 40);
	frame_add_snap(&frame);
	frame_add_tag(&frame, 0x8100);
	assert_int_equal(classify(frame), T_RX_BOTH);
	while (--frame.length >= CNA_FRAME_MIN) {
		assert_int_equal(classify(frame), T_RX_LINUX);
	}
}
