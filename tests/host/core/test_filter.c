/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* G4: the outgoing filter, called directly. */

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

static const struct party NEIGHBOUR = { { 2, 0, 0, 0, 0, 77 }, 9, 0xc000024d };

static void set_peer(size_t place, const struct party *party)
{
	struct cna_peer_table table = { .version = CNA_PEERS_VERSION };

	table.peers[place].ip = party->ip;
	memcpy(table.peers[place].mac, party->mac, CNA_MAC_SIZE);
	assert_int_equal(cna_set_peers(&table), CNA_OK);
}

static struct frame with_mac(struct frame frame, size_t at,
			     const struct party *party)
{
	frame_put_mac(&frame, at, party);
	return frame;
}

static struct frame dhcp_reply(void)
{
	return frame_with(DHCP(255), AT_UDP, 4, 67 << 16 | 68);
}

/* Linux's own frames, each with the party's MAC address in one field. */
static void assert_mac_claims(const struct party *party,
			      enum t_tx_verdict verdict)
{
	const struct frame udp = frame_udp(&LINUX, &NEIGHBOUR, 60);
	const struct frame arp = frame_arp_request(&LINUX, NEIGHBOUR.ip);
	const struct frame id = DHCP(61, 7, 1, LINUX_MAC, 255);

	assert_verdict(with_mac(udp, AT_SOURCE_MAC, party), verdict);
	assert_verdict(with_mac(arp, AT_SOURCE_MAC, party), verdict);
	assert_verdict(with_mac(arp, AT_ARP_SENDER_MAC, party), verdict);
	assert_verdict(with_mac(id, AT_DHCP_CLIENT_MAC, party), verdict);
	assert_verdict(with_mac(id, AT_DHCP_OPTIONS + 3, party), verdict);
	assert_verdict(with_mac(dhcp_reply(), AT_DHCP_CLIENT_MAC, party),
		       verdict);
}

static void assert_ip_claims(uint32_t ip, enum t_tx_verdict verdict)
{
	const struct frame udp = frame_udp(&LINUX, &NEIGHBOUR, 60);
	const struct frame arp = frame_arp_request(&LINUX, NEIGHBOUR.ip);
	const struct frame asks = DHCP(50, 4, 192, 0, 2, 1, 255);

	assert_verdict(frame_with(udp, AT_IP_SOURCE, 4, ip), verdict);
	assert_verdict(frame_with(arp, AT_ARP_SENDER_IP, 4, ip), verdict);
	assert_verdict(frame_with(asks, AT_DHCP_CLIENT_IP, 4, ip), verdict);
	assert_verdict(frame_with(asks, AT_DHCP_OPTIONS + 2, 4, ip), verdict);
	assert_verdict(frame_with(dhcp_reply(), AT_IP_SOURCE, 4, ip), verdict);
	assert_verdict(frame_with(dhcp_reply(), AT_DHCP_YOUR_IP, 4, ip),
		       verdict);
}

/* RFC 792: it quotes the header of a packet that was for `about`. */
static struct frame icmp_error(uint8_t type, const struct party *to,
			       uint32_t about)
{
	struct frame frame = frame_ping(&LINUX, to, AT_UDP + 8 + 20);

	frame_put(&frame, AT_UDP, 1, type);
	return frame_with(frame, AT_UDP + 8 + 16, 4, about);
}

TEST(a_peers_addresses_are_dropped_in_every_field)
{
	for (size_t place = 0; place < CNA_PEERS_MAX; place++) {
		set_peer(place, &PEER);
		assert_mac_claims(&PEER, T_TX_PEER);
		assert_ip_claims(PEER.ip, T_TX_PEER);
	}
	assert_verdict(with_mac(of_type(0x86dd), AT_SOURCE_MAC, &PEER),
		       T_TX_PEER);
}

TEST(every_peer_of_a_full_table_is_dropped)
{
	struct cna_peer_table table = { .version = CNA_PEERS_VERSION };
	struct party parties[CNA_PEERS_MAX];

	for (size_t i = 0; i < CNA_PEERS_MAX; i++) {
		parties[i] = PEER;
		parties[i].ip += 8 * i;
		parties[i].mac[5] += 8 * i;
		table.peers[i].ip = parties[i].ip;
		memcpy(table.peers[i].mac, parties[i].mac, CNA_MAC_SIZE);
	}
	assert_int_equal(cna_set_peers(&table), CNA_OK);
	for (size_t i = 0; i < CNA_PEERS_MAX; i++) {
		assert_mac_claims(&parties[i], T_TX_PEER);
		assert_ip_claims(parties[i].ip, T_TX_PEER);
	}
}

TEST(linux_bridges_and_serves_every_other_host)
{
	set_peer(3, &PEER);
	for (unsigned int bit = 0; bit < 48; bit++) {
		struct party other = PEER;

		other.mac[bit / 8] ^= 1U << (bit % 8);
		assert_mac_claims(&other, T_TX_PASS);
		assert_ip_claims(PEER.ip ^ (1U << (bit % 32)), T_TX_PASS);
	}
	assert_verdict(frame_udp(&NEIGHBOUR, &PEER, 60), T_TX_PASS);
	assert_verdict(frame_arp_request(&NEIGHBOUR, PEER.ip), T_TX_PASS);
}

TEST(a_new_table_frees_the_old_peers)
{
	set_peer(0, &PEER);
	set_peer(1, &NEIGHBOUR);
	assert_mac_claims(&PEER, T_TX_PASS);
	assert_ip_claims(PEER.ip, T_TX_PASS);
	assert_ip_claims(NEIGHBOUR.ip, T_TX_PEER);
}

TEST(an_address_of_zeros_is_no_peers)
{
	const struct party nobody = { 0 };

	set_peer(0, &(struct party){ .ip = PEER.ip });
	assert_ip_claims(PEER.ip, T_TX_PEER);
	assert_ip_claims(0, T_TX_PASS);
	assert_mac_claims(&nobody, T_TX_PASS);
}

TEST(no_table_takes_linuxs_own_mac_from_it)
{
	struct party peer = LINUX;

	peer.ip = PEER.ip;
	set_peer(0, &peer);
	assert_mac_claims(&LINUX, T_TX_PASS);
	assert_ip_claims(PEER.ip, T_TX_PEER);
}

TEST(a_redirect_to_a_peer_or_about_one_is_dropped)
{
	set_peer(0, &PEER);
	assert_verdict(icmp_error(5, &PEER, NEIGHBOUR.ip), T_TX_PEER);
	assert_verdict(icmp_error(5, &NEIGHBOUR, PEER.ip), T_TX_PEER);
	assert_verdict(icmp_error(5, &NEIGHBOUR, 0x0a000001), T_TX_PASS);
	assert_verdict(icmp_error(3, &PEER, LINUX.ip), T_TX_PASS);
	assert_verdict(icmp_error(11, &NEIGHBOUR, PEER.ip), T_TX_PASS);
}

TEST(an_icmp_error_about_the_trusted_address_is_dropped)
{
	for (unsigned int type = 0; type <= UINT8_MAX; type++) {
		struct frame frame = icmp_error(type, &EVERYONE, TRUSTED.ip);
		bool is_error =
			(type >= 3 && type <= 5) || type == 11 || type == 12;

		assert_verdict(frame, is_error ? T_TX_PEER : T_TX_PASS);
		assert_verdict(frame_with(frame, AT_IP_FRAGMENT, 2, 1),
			       T_TX_PASS);
		frame_add_ip_options(&frame, 8);
		assert_verdict(frame, is_error ? T_TX_PEER : T_TX_PASS);
	}
}

TEST(an_icmp_error_that_could_hide_its_subject_is_dropped)
{
	struct frame frame = icmp_error(5, &NEIGHBOUR, LINUX.ip);

	assert_verdict(frame_with(frame, AT_IP_FRAGMENT, 2, 0x2000),
		       T_TX_MALFORMED);
	while (--frame.length >= AT_UDP) {
		frame_put(&frame, AT_IP_LENGTH, 2, frame.length - AT_IP);
		assert_verdict(frame, frame.length == AT_UDP ? T_TX_PASS
							     : T_TX_MALFORMED);
	}
}

static void assert_strict_host(void)
{
	const struct frame udp = frame_udp(&LINUX, &PEER, 60);
	struct party starting = LINUX;

	board.setup.strict_ip = LINUX.ip;
	assert_verdict(udp, T_TX_PASS);
	assert_verdict(frame_arp_request(&LINUX, PEER.ip), T_TX_PASS);
	assert_verdict(icmp_error(3, &PEER, LINUX.ip), T_TX_PASS);
	assert_verdict(DHCP(61, 7, 1, LINUX_MAC, 50, 4, 192, 0, 2, 1, 255),
		       T_TX_PASS);
	/* An identifier of RFC 4361 need not end in an address. */
	assert_verdict(DHCP(61, 8, 255, 1, 2, 3, 4, 5, 6, 7), T_TX_PASS);
	assert_mac_claims(&NEIGHBOUR, T_TX_NOT_OWN);
	assert_ip_claims(NEIGHBOUR.ip, T_TX_NOT_OWN);

	starting.ip = 0;
	assert_verdict(frame_arp_request(&starting, LINUX.ip), T_TX_PASS);
	assert_verdict(frame_with(DHCP(255), AT_IP_SOURCE, 4, 0), T_TX_PASS);
	assert_verdict(frame_udp(&starting, &PEER, 60), T_TX_NOT_OWN);
}

TEST(a_strict_host_sends_only_from_its_own_addresses)
{
	assert_strict_host();
	assert_mac_claims(&TRUSTED, T_TX_IDENTITY);
	assert_ip_claims(TRUSTED.ip, T_TX_IDENTITY);
}

TEST(a_strict_host_may_share_its_addresses)
{
	board_use_addresses(&SHARED);
	assert_strict_host();
	assert_verdict(frame_udp(&SHARED, &PEER, 60), T_TX_IDENTITY);
}

TEST(no_table_takes_a_strict_hosts_addresses_from_it)
{
	set_peer(0, &LINUX);
	assert_strict_host();
}

TEST(a_strict_host_speaks_only_ipv4_and_the_link_control_that_is_allowed)
{
	const uint16_t others[] = { 0x86dd, 0x8847, 0x8864, 0x8035, 0x88b5 };
	const uint16_t link_control[] = { 0x8809, 0x888e, 0x88cc };

	board.setup.strict_ip = LINUX.ip;
	board.setup.allow_link_control = true;
	for (size_t i = 0; i < ARRAY_SIZE(others); i++) {
		struct frame frame = of_type(others[i]);

		assert_verdict(frame, T_TX_NOT_OWN);
		assert_verdict(frame_with(frame, 0, 6, 0x0180c2000020),
			       T_TX_NOT_OWN);
	}
	for (size_t i = 0; i < ARRAY_SIZE(link_control); i++) {
		struct frame frame = of_type(link_control[i]);

		assert_verdict(frame, T_TX_PASS);
		assert_verdict(with_mac(frame, AT_SOURCE_MAC, &NEIGHBOUR),
			       T_TX_NOT_OWN);
	}
}
