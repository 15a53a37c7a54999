/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* G4: any short list of DHCP options, against a server's reading of it. */

#include "proof.h"

#include "t_tx_filter.c" /* NOLINT(bugprone-suspicious-include): for a static */

/* A shorter list is one of these with padding in front. */
#define LIST_MAX 12U

/* A server that joins the parts of a repeated option, by RFC 3396. */
struct server {
	enum {
		CODE,
		SIZE,
		VALUE,
		ENDED
	} expects;
	uint8_t code;
	uint8_t left;
	uint8_t address_size;
	uint32_t address; /* the first four bytes of option 50 */
	uint8_t id_size;
	uint64_t id; /* the last bytes of option 61 */
	bool overloaded;
};

static void read_value(struct server *server, uint8_t byte)
{
	if ((server->code == 50U) && (server->address_size < 4U)) {
		server->address = (server->address << 8) | byte;
		server->address_size++;
	} else if (server->code == 61U) {
		server->id = (server->id << 8) | byte;
		server->id_size++;
	} else if (server->code == 52U) {
		server->overloaded = true;
	}
}

static void read_byte(struct server *server, uint8_t byte)
{
	if (server->expects == CODE) {
		server->code = byte;
		if (byte != 0U) {
			server->expects = (byte == 255U) ? ENDED : SIZE;
		}
	} else if (server->expects == SIZE) {
		server->left = byte;
		server->expects = (byte == 0U) ? CODE : VALUE;
	} else if (server->expects == VALUE) {
		read_value(server, byte);
		server->left--;
		server->expects = (server->left == 0U) ? CODE : VALUE;
	}
}

void prove_dhcp_options(void)
{
	struct server server = { .expects = CODE };
	struct cna_setup setup = { 0 };
	struct cna_endpoint trusted;
	uint8_t list[LIST_MAX];
	uint64_t mac = 0U;
	bool claims_ip;
	bool claims_mac;
	enum t_tx_verdict verdict;

	HAVOC(trusted);
	trusted.shared = false;
	setup.trusted = trusted;
	HAVOC(list);
	for (uint32_t i = 0U; i < CNA_MAC_SIZE; i++) {
		mac = (mac << 8) | trusted.mac[i];
	}
	for (uint32_t i = 0U; i < LIST_MAX; i++) {
		read_byte(&server, list[i]);
	}
	claims_ip = (server.address_size == 4U) && (trusted.ip != 0U) &&
		    (server.address == trusted.ip);
	claims_mac = (server.id_size >= CNA_MAC_SIZE) &&
		     ((server.id & 0xffffffffffffU) == mac);

	/* The list ends with its object, so any read past it is caught. */
	verdict = judge_options(&setup, list - DHCP_OPTIONS,
				DHCP_OPTIONS + LIST_MAX);

	CHECK(IMPLIES(verdict == T_TX_PASS, !claims_ip && !claims_mac),
	      "G4: no option names the trusted endpoint");
	CHECK(IMPLIES(verdict == T_TX_PASS, !server.overloaded),
	      "G4: no options hide in other fields");

	COVER((verdict == T_TX_PASS) && (server.address_size == 4U) &&
		      (server.id_size != 0U),
	      "another address and identifier pass");
	COVER((verdict == T_TX_IDENTITY) && claims_mac, "a forged identifier");
	COVER((verdict == T_TX_MALFORMED) && claims_ip,
	      "a forged address, split or cut short");
}
