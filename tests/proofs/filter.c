/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* G4: which of Linux's frames may leave, for any headers and any setup. */

#include "cna_headers.h"
#include "frame_spec.h"
#include "t_tx.h"

#define DHCP_FIXED_SIZE 240U

static struct cna_setup setup;
static struct cna_headers headers;
/* Each part has its own object, so the filter cannot read past any of them. */
static struct frame frame;
static struct frame payload;
static struct frame udp_data; /* the end of the payload */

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

static bool is_trusted_ip(uint64_t ip)
{
	return (setup.trusted.ip != 0U) && (ip == setup.trusted.ip);
}

static bool is_trusted_mac(const struct frame *part, uint16_t offset)
{
	return field(part, offset, 6U) == mac_of(&setup.trusted);
}

static bool is_dhcp(void)
{
	return (headers.destination_port == 67U) ||
	       (headers.destination_port == 68U);
}

static bool arp_claims_identity(void)
{
	return is_trusted_mac(&payload, 8U) ||
	       is_trusted_ip(field(&payload, 14U, 4U));
}

/* ciaddr, yiaddr or chaddr, from RFC 2131. */
static bool dhcp_claims_identity(void)
{
	return is_trusted_ip(field(&udp_data, 12U, 4U)) ||
	       is_trusted_ip(field(&udp_data, 16U, 4U)) ||
	       is_trusted_mac(&udp_data, 28U);
}

static bool claims_identity(void)
{
	bool from_ip =
		(headers.type == TYPE_IPV4) && is_trusted_ip(headers.ip_source);

	if (setup.trusted.shared) {
		return from_ip && (headers.source_port == setup.trusted.port);
	}
	return from_ip || is_trusted_ip(headers.ip_destination) ||
	       is_trusted_mac(&frame, 6U) ||
	       ((headers.type == TYPE_ARP) && arp_claims_identity()) ||
	       (is_dhcp() && dhcp_claims_identity());
}

/* IEEE 802.1's and Cisco's group addresses; LACP, 802.1X and LLDP. */
static bool controls_link(void)
{
	uint64_t destination = field(&frame, 0U, 6U);

	return ((destination >= 0x0180c2000000U) &&
		(destination <= 0x0180c200002fU)) ||
	       (destination == 0x01000cccccccU) ||
	       (destination == 0x01000ccccccdU) || (headers.type == 0x8809U) ||
	       (headers.type == 0x888eU) || (headers.type == 0x88ccU);
}

/* Whole, and unambiguous in every field that could carry an identity. */
static bool can_be_judged(void)
{
	if (headers.malformed) {
		return false;
	}
	if (setup.trusted.shared) {
		return true;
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
static bool limit_options(bool *asks_for_trusted_ip)
{
	uint16_t at = DHCP_FIXED_SIZE;
	uint64_t code = field(&udp_data, at, 1U);
	uint64_t end = at + 2U + field(&udp_data, at + 1U, 1U);

	if (setup.trusted.shared || (headers.destination_port != 67U) ||
	    (at >= udp_data.length) || (code == 255U)) {
		return true;
	}
	ASSUME((code != 0U) && (end >= udp_data.length));
	*asks_for_trusted_ip =
		(code == 50U) && is_trusted_ip(field(&udp_data, at + 2U, 4U));
	return (end == udp_data.length) && (code != 50U) && (code != 52U) &&
	       (code != 61U);
}

void prove_filter(void)
{
	bool asks_for_trusted_ip = false;
	bool plain_options;
	bool claims;
	bool forbidden;
	bool judgeable;
	enum t_tx_verdict verdict;

	setup.trusted = any_endpoint();
	setup.allow_link_control = nondet_flag();
	choose_frame();
	plain_options = limit_options(&asks_for_trusted_ip);
	claims = claims_identity() || asks_for_trusted_ip;
	forbidden = (headers.type == 0x8808U) ||
		    (controls_link() && !setup.allow_link_control);
	judgeable = can_be_judged();

	verdict = t_tx_filter(&setup, frame.bytes, frame.length);

	if (verdict == T_TX_PASS) {
		CHECK(!claims, "G4: nothing passes as the trusted endpoint");
		CHECK(!forbidden, "G4: no pause or link-control frame passes");
		CHECK(judgeable, "G4: nothing passes that cannot be judged");
	} else {
		CHECK(claims || forbidden || !judgeable || !plain_options,
		      "every other frame passes");
		CHECK((verdict == T_TX_MALFORMED) ||
			      (verdict == T_TX_IDENTITY) ||
			      (verdict == T_TX_LINK_CONTROL),
		      "a verdict is one of the four");
	}

	COVER((verdict == T_TX_PASS) && (payload.length == CNA_FRAME_MAX) &&
		      is_dhcp() && !setup.trusted.shared,
	      "the longest DHCP message passes");
	COVER((verdict == T_TX_IDENTITY) && (headers.type == TYPE_ARP) &&
		      !is_trusted_mac(&frame, 6U),
	      "forged ARP");
	COVER((verdict == T_TX_IDENTITY) && asks_for_trusted_ip,
	      "a DHCP request for the trusted address");
	COVER((verdict == T_TX_IDENTITY) && setup.trusted.shared,
	      "the shared port as a source");
	COVER((verdict == T_TX_LINK_CONTROL) && setup.allow_link_control,
	      "a pause frame, though link control is allowed");
}
