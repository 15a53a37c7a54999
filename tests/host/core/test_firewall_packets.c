/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* No shape of frame slips past a rule, and ordinary ones still pass. */

#include "firewall.h"

#define BOTH_FAMILIES() \
	for (unsigned int family = CNA_IPV4; family <= CNA_IPV6; family += 2)

#define CLOSED 22U
#define OPEN   80U

static void close_one_port(void)
{
	LOAD(CNA_ACCEPT, port_rule(CNA_DROP, TCP, CLOSED));
}

static void open_one_port(void)
{
	LOAD(CNA_DROP, port_rule(CNA_ACCEPT, TCP, OPEN));
}

static struct frame fragment(enum cna_family family, uint16_t port, uint32_t id,
			     size_t offset)
{
	struct frame frame = packet_to(family, TCP, port);

	packet_fragment(&frame, id, offset, true);
	return frame;
}

static void assert_unjudged(struct frame frame)
{
	uint64_t before = counter(CNA_COUNT_RX_UNJUDGED);

	assert_false(passes(CNA_TO_LINUX, frame));
	assert_int_equal(counter(CNA_COUNT_RX_UNJUDGED), before + 1);
	assert_false(passes(CNA_FROM_LINUX, frame));
}

TEST(rules_see_through_tags_and_snap)
{
	close_one_port();
	BOTH_FAMILIES()
	{
		struct frame closed = packet_to(family, TCP, CLOSED);
		struct frame open = packet_to(family, TCP, OPEN);

		frame_add_snap(&closed);
		frame_add_snap(&open);
		for (unsigned int tags = 0; tags <= 3; tags++) {
			assert_dropped(closed);
			assert_passes(open);
			frame_add_tag(&closed, 0x88a8);
			frame_add_tag(&open, 0x8100);
		}
		assert_unjudged(open);
	}
}

TEST(arp_always_passes_and_other_types_take_the_default)
{
	struct frame other = frame_ethernet(&PEER, &PEER, 0x8864, 60);
	struct frame arp = frame_arp_request(&PEER, LINUX.ip);
	struct cna_rule ipv4 = any_rule(CNA_DROP);
	struct cna_rule highest = any_rule(CNA_DROP);

	ipv4.family = CNA_IPV4;
	highest.protocol = 255;
	LOAD(CNA_ACCEPT, ipv4, highest);
	assert_passes(other);
	open_one_port();
	assert_dropped(other);
	assert_passes(arp);
	LOAD(CNA_ACCEPT, any_rule(CNA_DROP));
	assert_dropped(other);
	assert_passes(arp);
}

TEST(arp_with_a_trailer_takes_the_default)
{
	struct frame arp = frame_arp_request(&PEER, LINUX.ip);

	open_one_port();
	arp.length = 60;
	assert_passes(arp);
	arp.length = 61;
	assert_dropped(arp);
}

static struct frame icmpv6(const char *to, uint8_t type, uint8_t hop_limit)
{
	struct frame frame =
		packet_of((struct flow){ PEER_6, to, ICMPV6, type << 8, 0 });

	frame.bytes[AT_IPV6_HOP_LIMIT] = hop_limit;
	return frame;
}

TEST(a_default_of_drop_spares_neighbour_discovery)
{
	struct frame report = icmpv6("ff02::16", 143, 1);
	struct frame piece = icmpv6("fe80::1", 135, 255);

	open_one_port();
	assert_passes(icmpv6("ff02::1:ff00:1", 135, 255));
	assert_passes(icmpv6("fe80::1", 136, 255));
	packet_add_extension(&report, HOP_BY_HOP, 8);
	assert_true(passes(CNA_FROM_LINUX, report));
	assert_true(passes(CNA_TO_LINUX, icmpv6("ff02::1", 134, 255)));
	assert_true(passes(CNA_TO_LINUX, icmpv6(LINUX_6, 136, 255)));

	assert_false(passes(CNA_FROM_LINUX, icmpv6("ff02::1", 134, 255)));
	assert_false(passes(CNA_FROM_LINUX, icmpv6(PEER_6, 136, 255)));
	assert_dropped(icmpv6(LINUX_6, 136, 254));
	assert_dropped(icmpv6("fe80::1", 128, 255));
	assert_dropped(icmpv6("fe80::1", 135 + 32, 255));
	packet_fragment(&piece, 1, 0, true);
	assert_dropped(piece);
	LOAD(CNA_ACCEPT, any_rule(CNA_DROP));
	assert_dropped(icmpv6("fe80::1", 136, 255));
}

static struct frame with_options(uint16_t port, uint64_t options)
{
	struct frame frame = packet_to(CNA_IPV4, TCP, port);

	frame_add_ip_options(&frame, 8);
	frame_put(&frame, AT_UDP, 8, options);
	return frame;
}

TEST(ipv4_options_hide_neither_ports_nor_a_route)
{
	close_one_port();
	assert_dropped(with_options(CLOSED, 0x0194040000010000));
	assert_passes(with_options(OPEN, 0x0194040000010000));
	assert_unjudged(with_options(OPEN, 0x018307040a000001));
	assert_unjudged(with_options(OPEN, 0x9404000089030400));
	assert_unjudged(with_options(OPEN, 0x0701010101010101));
	assert_unjudged(with_options(OPEN, 0x0709000000000000));
	assert_unjudged(with_options(OPEN, 0x0101010101010107));
}

TEST(rules_see_behind_extension_headers)
{
	static const uint8_t types[] = { AH,  OPTIONS, 135,	139,
					 140, ROUTING, OPTIONS, HOP_BY_HOP };
	struct frame closed = packet_to(CNA_IPV6, TCP, CLOSED);
	struct frame open = packet_to(CNA_IPV6, TCP, OPEN);

	close_one_port();
	for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
		packet_add_extension(&closed, types[i], 24);
		packet_add_extension(&open, types[i], 24);
		assert_dropped(closed);
		assert_passes(open);
	}
	packet_add_extension(&open, OPTIONS, 8);
	assert_unjudged(open);

	closed = packet_to(CNA_IPV4, TCP, CLOSED);
	open = packet_to(CNA_IPV4, TCP, OPEN);
	packet_add_extension(&closed, AH, 12);
	packet_add_extension(&open, AH, 12);
	assert_dropped(closed);
	assert_passes(open);
}

TEST(ipv6_that_cannot_be_judged_is_dropped)
{
	const struct frame good = packet_to(CNA_IPV6, TCP, OPEN);
	struct frame frame = good;

	close_one_port();
	packet_add_extension(&frame, ROUTING, 24);
	frame.bytes[AT_IPV6_DATA + 3] = 1;
	assert_unjudged(frame);

	frame = good;
	packet_add_extension(&frame, HOP_BY_HOP, 16);
	packet_shorten(&frame, PACKET_DATA + 1);
	assert_unjudged(frame);
	/* A jumbogram. */
	frame_put(&frame, AT_IPV6_LENGTH, 2, 0);
	assert_unjudged(frame);

	frame = good;
	frame.bytes[AT_IP] = 0x45;
	assert_unjudged(frame);
	frame = good;
	frame.length--;
	assert_unjudged(frame);
	frame.length = AT_IPV6_DATA - 1;
	assert_unjudged(frame);
	assert_int_equal(counter(CNA_COUNT_TX_UNJUDGED), 6);

	load_both_ways(CNA_ACCEPT, NULL, 0);
	assert_passes(frame);
}

static void check_fragments_follow_the_first(void)
{
	BOTH_FAMILIES()
	{
		assert_passes(fragment(family, OPEN, 1, 0));
		assert_dropped(fragment(family, CLOSED, 2, 0));
		/* Their data looks like the other port. */
		assert_passes(fragment(family, CLOSED, 1, 40));
		assert_dropped(fragment(family, OPEN, 2, 40));
	}
}

TEST(later_fragments_share_the_fate_of_the_first)
{
	close_one_port();
	check_fragments_follow_the_first();
	open_one_port();
	check_fragments_follow_the_first();
}

TEST(a_later_fragment_cannot_borrow_another_datagram)
{
	open_one_port();
	BOTH_FAMILIES()
	{
		struct frame frame = fragment(family, OPEN, 1, 8);
		bool is_ipv6 = family == CNA_IPV6;

		assert_true(passes(CNA_TO_LINUX, fragment(family, OPEN, 1, 0)));
		assert_false(passes(CNA_FROM_LINUX, frame));
		assert_true(passes(CNA_TO_LINUX, frame));
		assert_dropped(fragment(family, OPEN, 1 + 64, 8));
		frame.bytes[AT_IP + 12] ^= 1;
		assert_dropped(frame);
		frame = fragment(family, OPEN, 1, 8);
		frame.bytes[is_ipv6 ? AT_IPV6_DATA : AT_IP_PROTOCOL] = UDP;
		assert_dropped(frame);
	}
}

TEST(a_fragment_without_its_first_passes_only_if_no_rule_could_stop_it)
{
	struct cna_rule elsewhere = port_rule(CNA_DROP, TCP, CLOSED);
	struct cna_rule all_tcp = any_rule(CNA_ACCEPT);

	rule_set_prefix(&elsewhere, &elsewhere.source, "10.0.0.0", 8);
	all_tcp.protocol = TCP;
	BOTH_FAMILIES()
	{
		struct frame orphan = fragment(family, OPEN, 1, 8);

		close_one_port();
		assert_dropped(orphan);
		open_one_port();
		assert_dropped(orphan);
		LOAD(CNA_ACCEPT, port_rule(CNA_LIMIT, TCP, CLOSED));
		assert_dropped(orphan);
		LOAD(CNA_ACCEPT, elsewhere, port_rule(CNA_ACCEPT, TCP, CLOSED));
		assert_passes(orphan);
		LOAD(CNA_DROP, all_tcp);
		assert_int_equal(ways_passed(orphan),
				 family == CNA_IPV4 ? 2 : 0);
	}
}

TEST(tiny_and_overlapping_fragments_cannot_reach_a_closed_port)
{
	close_one_port();
	BOTH_FAMILIES()
	{
		struct frame tiny = fragment(family, OPEN, 1, 0);

		/* The padding shows the open port. */
		packet_shorten(&tiny, PACKET_DATA - 2);
		assert_dropped(tiny);
		assert_dropped(fragment(family, OPEN, 1, 8));

		assert_passes(fragment(family, OPEN, 2, 0));
		assert_dropped(fragment(family, CLOSED, 2, 0));
		assert_dropped(fragment(family, OPEN, 2, 40));
	}
}

TEST(a_header_inside_a_fragment_is_refused)
{
	close_one_port();
	BOTH_FAMILIES()
	{
		struct frame frame = packet_to(family, TCP, OPEN);

		packet_add_extension(&frame, AH, 16);
		packet_fragment(&frame, 1, 0, true);
		assert_unjudged(frame);
	}
}
