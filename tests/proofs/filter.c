/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* G4: which of Linux's frames may leave, for any headers, setup and peers. */

#include "cna_headers.h"
#include "frame_spec.h"
#include "t_tx.h"

#define DHCP_FIXED_SIZE 240U

static struct cna_setup setup;
static struct cna_peer_table table;
static struct cna_headers headers;
/* Each part has its own object, so the filter cannot read past any of them. */
static struct frame frame;
static struct frame payload;
static struct frame udp_data; /* the end of the payload */
/* Read once, as each read of a frame costs the solver time. */
static uint64_t source_mac;
static bool has_icmp_error;
/* Whom the frame speaks as. */
static struct {
	bool trusted;
	bool peer;
	bool not_own; /* a strict host's */
} claims;

/* Any result that headers.c allows the parser, and more. */
static void choose_frame(void)
{
	uint32_t start;

	frame = any_bytes(CNA_FRAME_MIN);
	payload = any_bytes(0U);
	HAVOC(headers);
	headers.malformed = nondet_flag();
	headers.payload = payload.bytes;
	headers.payload_size = payload.length;
	headers.ip_header_size = nondet_u8() & 0x3cU;
	headers.ip_size = payload.length;
	if (headers.type == TYPE_IPV4) {
		headers.payload_size +=
			nondet_u8(); /* padding, not to be read */
	}
	ASSUME(IMPLIES(!headers.malformed && (headers.type == TYPE_IPV4),
		       (headers.ip_header_size >= 20U) &&
			       (headers.ip_header_size <= payload.length)));
	start = headers.ip_header_size + 8U;
	/* Without a UDP header, there is no port that leads to it. */
	ASSUME(IMPLIES(!headers.malformed && (headers.destination_port != 0U),
		       start <= payload.length));
	udp_data.bytes = &payload.bytes[start];
	udp_data.length = payload.length - start;
	ASSUME(IMPLIES(!headers.malformed && (headers.type != TYPE_IPV4),
		       (headers.ip_source == 0U) &&
			       (headers.source_port == 0U) &&
			       (headers.destination_port == 0U)));
}

void cna_parse_headers(const uint8_t *bytes, size_t length,
		       struct cna_headers *parsed)
{
	CHECK((bytes == frame.bytes) && (length == frame.length),
	      "the whole frame is parsed");
	*parsed = headers;
}

static uint64_t number_of(const uint8_t *mac)
{
	struct frame bytes = { .bytes = mac, .length = CNA_MAC_SIZE };

	return field(&bytes, 0U, CNA_MAC_SIZE);
}

static void choose_setup(void)
{
	HAVOC(setup);
	setup.trusted = any_endpoint();
	setup.allow_link_control = nondet_flag();
	/* The manifest's check sees to this. */
	ASSUME(setup.trusted.shared ||
	       (mac_of(&setup.trusted) != number_of(setup.linux_mac)));
	HAVOC(table);
	t_tx_set_peers(&table);
}

static bool is_strict(void)
{
	return setup.strict_ip != 0U;
}

/* Otherwise only the shared port is kept from Linux. */
static bool are_addresses_judged(void)
{
	return !setup.trusted.shared || is_strict();
}

static bool is_trusted_ip(uint64_t ip)
{
	return (setup.trusted.ip != 0U) && (ip == setup.trusted.ip);
}

static bool is_peer_ip(uint64_t ip)
{
	bool found = false;

	for (size_t i = 0U; i < CNA_PEERS_MAX; i++) {
		found |= table.peers[i].ip == ip;
	}
	return found && (ip != 0U);
}

static void note_ip(uint64_t ip)
{
	claims.trusted |= !setup.trusted.shared && is_trusted_ip(ip);
	claims.peer |= !is_strict() && is_peer_ip(ip);
	claims.not_own |= is_strict() && (ip != 0U) && (ip != setup.strict_ip);
}

static void note_mac(uint64_t mac)
{
	bool is_own = mac == number_of(setup.linux_mac);

	claims.trusted |=
		!setup.trusted.shared && (mac == mac_of(&setup.trusted));
	for (size_t i = 0U; i < CNA_PEERS_MAX; i++) {
		claims.peer |= !is_strict() && !is_own && (mac != 0U) &&
			       (mac == number_of(table.peers[i].mac));
	}
	claims.not_own |= is_strict() && !is_own;
}

static bool is_dhcp(void)
{
	return (headers.destination_port == 67U) ||
	       (headers.destination_port == 68U);
}

static bool is_link_control_type(void)
{
	return (headers.type == 0x8809U) || (headers.type == 0x888eU) ||
	       (headers.type == 0x88ccU);
}

/* RFC 792's five, where they begin. */
static bool is_icmp_error(void)
{
	uint64_t type = field(&payload, headers.ip_header_size, 1U);

	return !setup.trusted.shared && (headers.type == TYPE_IPV4) &&
	       !is_dhcp() && (field(&payload, 9U, 1U) == 1U) &&
	       ((headers.fragment & 0x1fffU) == 0U) &&
	       ((type == 3U) || (type == 4U) || (type == 5U) || (type == 11U) ||
		(type == 12U));
}

static void note_icmp_error(void)
{
	uint16_t at = headers.ip_header_size;
	uint64_t about = field(&payload, at + 24U, 4U);

	claims.peer |=
		is_trusted_ip(about) ||
		((field(&payload, at, 1U) == 5U) &&
		 (is_peer_ip(about) || is_peer_ip(headers.ip_destination)));
}

static void note_claims(void)
{
	if (setup.trusted.shared) {
		claims.trusted = is_trusted_ip(headers.ip_source) &&
				 (headers.source_port == setup.trusted.port);
	} else {
		claims.trusted = is_trusted_ip(headers.ip_destination);
	}
	if (!are_addresses_judged()) {
		return;
	}
	note_mac(source_mac);
	if (headers.type == TYPE_IPV4) {
		note_ip(headers.ip_source);
		claims.not_own |= is_strict() && (headers.ip_source == 0U) &&
				  (headers.destination_port != 67U);
	} else if (headers.type == TYPE_ARP) {
		note_mac(field(&payload, 8U, 6U));
		note_ip(field(&payload, 14U, 4U));
	} else {
		claims.not_own |= is_strict() && !is_link_control_type();
	}
	/* ciaddr, yiaddr and chaddr, from RFC 2131. */
	if (is_dhcp()) {
		note_ip(field(&udp_data, 12U, 4U));
		note_ip(field(&udp_data, 16U, 4U));
		note_mac(field(&udp_data, 28U, 6U));
	}
	if (has_icmp_error) {
		note_icmp_error();
	}
}

/* IEEE 802.1's and Cisco's group addresses; LACP, 802.1X and LLDP. */
static bool controls_link(void)
{
	uint64_t destination = field(&frame, 0U, 6U);

	return ((destination >= 0x0180c2000000U) &&
		(destination <= 0x0180c200002fU)) ||
	       (destination == 0x01000cccccccU) ||
	       (destination == 0x01000ccccccdU) || is_link_control_type();
}

/* Whole, and unambiguous in every field that could carry an identity. */
static bool can_be_judged(void)
{
	if (headers.malformed) {
		return false;
	}
	if (!are_addresses_judged()) {
		return true;
	}
	if (has_icmp_error) {
		return ((headers.fragment & 0x2000U) == 0U) &&
		       (payload.length >= headers.ip_header_size + 28U);
	}
	if (headers.type == TYPE_ARP) {
		return (payload.length >= 28U) &&
		       (field(&payload, 4U, 2U) == 0x0604U);
	}
	return !is_dhcp() || (((headers.fragment & 0x2000U) == 0U) &&
			      (udp_data.length >= DHCP_FIXED_SIZE));
}

/*
 * A request has at most one option here, of any kind and size. dhcp_options.c
 * takes lists. True if that option is whole and cannot hold an identity.
 */
static bool limit_options(void)
{
	uint16_t at = DHCP_FIXED_SIZE;
	uint64_t code = field(&udp_data, at, 1U);
	uint64_t end = at + 2U + field(&udp_data, at + 1U, 1U);

	if (!are_addresses_judged() || (headers.destination_port != 67U) ||
	    (at >= udp_data.length) || (code == 255U)) {
		return true;
	}
	ASSUME((code != 0U) && (end >= udp_data.length));
	if (code == 50U) {
		note_ip(field(&udp_data, at + 2U, 4U));
	}
	return (end == udp_data.length) && (code != 50U) && (code != 52U) &&
	       (code != 61U);
}

void prove_filter(void)
{
	bool plain_options;
	bool forbidden;
	bool judgeable;
	enum t_tx_verdict verdict;

	choose_setup();
	choose_frame();
	source_mac = field(&frame, 6U, 6U);
	has_icmp_error = is_icmp_error();
	note_claims();
	plain_options = limit_options();
	forbidden = (headers.type == 0x8808U) ||
		    (controls_link() && !setup.allow_link_control);
	judgeable = can_be_judged();

	verdict = t_tx_filter(&setup, frame.bytes, frame.length);

	if (verdict == T_TX_PASS) {
		CHECK(!claims.trusted,
		      "G4: nothing passes as the trusted endpoint");
		CHECK(!claims.peer, "G4: nothing passes as one of its peers");
		CHECK(!claims.not_own,
		      "G4: a strict host sends only from its own addresses");
		CHECK(!forbidden, "G4: no pause or link-control frame passes");
		CHECK(judgeable, "G4: nothing passes that cannot be judged");
	} else {
		CHECK(claims.trusted || claims.peer || claims.not_own ||
			      forbidden || !judgeable || !plain_options,
		      "every other frame passes");
		CHECK((verdict == T_TX_MALFORMED) ||
			      (verdict == T_TX_IDENTITY) ||
			      (verdict == T_TX_LINK_CONTROL) ||
			      (verdict == T_TX_PEER) ||
			      (verdict == T_TX_NOT_OWN),
		      "a verdict is one of the six");
	}

	COVER((verdict == T_TX_PASS) && (payload.length == CNA_FRAME_MAX) &&
		      is_dhcp() && !setup.trusted.shared,
	      "the longest DHCP message passes");
	COVER((verdict == T_TX_IDENTITY) && (headers.type == TYPE_ARP) &&
		      (source_mac == number_of(setup.linux_mac)),
	      "forged ARP");
	COVER((verdict == T_TX_IDENTITY) && !plain_options &&
		      is_trusted_ip(field(&udp_data, DHCP_FIXED_SIZE + 2U, 4U)),
	      "a DHCP request for the trusted address");
	COVER((verdict == T_TX_IDENTITY) && setup.trusted.shared,
	      "the shared port as a source");
	COVER((verdict == T_TX_LINK_CONTROL) && setup.allow_link_control,
	      "a pause frame, though link control is allowed");
	COVER((verdict == T_TX_PEER) && has_icmp_error &&
		      !is_peer_ip(headers.ip_source) &&
		      (source_mac == number_of(setup.linux_mac)),
	      "an ICMP error from Linux's own addresses");
	COVER((verdict == T_TX_NOT_OWN) && setup.trusted.shared,
	      "a strict host on shared addresses");
}
