/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <string.h>

#include <lwip/dns.h>
#include <lwip/etharp.h>

#include <cna/kept.h>
#include <cna/service.h>

#include "peers.h"

/* Questions that a MAC address may leave unanswered, and still hold its place.
 */
#define SILENCES_MAX 3U
/* A silent host is asked after 1, 2, 4 and at last 64 seconds. */
#define BACKOFF_MAX  6U

enum role {
	GATEWAY,
	DHCP_SERVER,
	NAME_SERVERS,
	OPERATORS = NAME_SERVERS + DNS_MAX_SERVERS,
	PEERS = OPERATORS + OPERATORS_MAX
};

/* Addresses are in network order. Off the link, a peer has its router's MAC. */
struct peer {
	uint32_t ip;
	uint32_t next_hop; /* to ask for the MAC; 0 for an operator */
	struct eth_addr mac;
	uint8_t silences;
	uint64_t ask_us;
	uint64_t until_us;
};

_Static_assert(PEERS <= CNA_PEERS_MAX, "the monitor has room");
_Static_assert(PEERS * sizeof(struct peer) <= CNA_KEPT_SIZE, "all are kept");

static struct netif *interface;
static struct peer *peers;
static bool has_fixed_gateway;
static bool tells_monitor;

static bool is_at(const struct peer *peer, const struct eth_addr *mac)
{
	return memcmp(&peer->mac, mac, sizeof(*mac)) == 0;
}

static void publish(uint64_t now_us)
{
	static struct cna_peer_table published;
	struct cna_peer_table table = { .version = CNA_PEERS_VERSION };

	for (size_t i = 0U; i < PEERS; i++) {
		/* guard: peers-expire */
		if (now_us >= peers[i].until_us) {
			continue;
		}
		table.peers[i].ip = lwip_ntohl(peers[i].ip);
		(void)memcpy(table.peers[i].mac, &peers[i].mac, CNA_MAC_SIZE);
	}
	if (tells_monitor && (memcmp(&table, &published, sizeof(table)) != 0)) {
		published = table;
		(void)cna_set_peers(&table);
	}
}

/*
 * A server that never answers may be Linux itself, which the agent cannot hear
 * and must not cut off. So each starts on probation.
 */
static void name_server(size_t role, const ip4_addr_t *ip, uint64_t now_us)
{
	struct peer named = { .ip = ip->addr };

	if (!ip4_addr_isany(ip)) {
		named.next_hop = ip4_addr_net_eq(ip, netif_ip4_addr(interface),
						 netif_ip4_netmask(interface))
					 ? ip->addr
					 : netif_ip4_gw(interface)->addr;
		named.until_us = now_us + PEER_PROBATION_US;
	}
	if ((named.ip != peers[role].ip) ||
	    (named.next_hop != peers[role].next_hop)) {
		peers[role] = named;
		peers_confirm();
	}
}

void peers_init(struct netif *netif, bool close_to_linux)
{
	uint64_t now_us = cna_now_us();

	interface = netif;
	tells_monitor = close_to_linux;
	peers = cna_kept_memory();
	/* An earlier life may have failed by writing over them. */
	for (size_t i = 0U; i < PEERS; i++) {
		if (peers[i].until_us > now_us + PEER_LIFE_US) {
			peers[i] = (struct peer){ 0 };
		}
	}
}

void peers_forget_servers(void)
{
	(void)memset(peers, 0, OPERATORS * sizeof(*peers));
}

void peers_note_network(void)
{
	has_fixed_gateway = !ip4_addr_isany(netif_ip4_gw(interface));
	if (has_fixed_gateway) {
		name_server(GATEWAY, netif_ip4_gw(interface), cna_now_us());
	}
	peers_confirm();
}

void peers_note_lease(const ip4_addr_t *dhcp_server)
{
	uint64_t now_us = cna_now_us();

	name_server(GATEWAY, netif_ip4_gw(interface), now_us);
	name_server(DHCP_SERVER, dhcp_server, now_us);
	peers[DHCP_SERVER].until_us = now_us + PEER_LIFE_US;
	for (u8_t i = 0U; i < DNS_MAX_SERVERS; i++) {
		name_server(NAME_SERVERS + i, dns_getserver(i), now_us);
		/* Or it would pass for one of a later lease that has fewer. */
		dns_setserver(i, NULL);
	}
	publish(now_us);
}

/* Its own place, or else that of the least recent operator. */
static struct peer *place_of(const struct stream *stream)
{
	struct peer *oldest = &peers[OPERATORS];

	for (struct peer *each = oldest; each < &peers[PEERS]; each++) {
		if ((each->ip == stream->ip) && is_at(each, &stream->mac)) {
			return each;
		}
		if (each->until_us < oldest->until_us) {
			oldest = each;
		}
	}
	return oldest;
}

void peers_note_operator(const struct stream *stream)
{
	uint64_t now_us = cna_now_us();

	*place_of(stream) = (struct peer){ .ip = stream->ip,
					   .mac = stream->mac,
					   .until_us = now_us + PEER_LIFE_US };
	publish(now_us);
}

bool peers_is_familiar(const struct stream *stream)
{
	const struct peer *place = place_of(stream);

	return (place->ip == stream->ip) && is_at(place, &stream->mac);
}

/* Anyone can send ARP, so a known MAC address gives way only when it is silent.
 */
static void hear_from(struct peer *peer, const struct eth_addr *mac,
		      uint64_t now_us)
{
	static const struct eth_addr unknown;

	/* guard: known-mac-holds */
	if (!is_at(peer, mac) && !is_at(peer, &unknown) &&
	    (peer->silences < SILENCES_MAX)) {
		if (peer->silences == 0U) {
			peer->ask_us = now_us;
		}
		return;
	}
	if (peer->silences != 0U) {
		peer->silences = 0U;
		peer->ask_us = now_us + PEER_ASK_US;
	}
	peer->mac = *mac;
	peer->until_us = now_us + PEER_LIFE_US;
	publish(now_us);
}

void peers_hear(const uint8_t *frame)
{
	const struct eth_hdr *ethernet = (const void *)frame;
	const struct etharp_hdr *arp = (const void *)&frame[SIZEOF_ETH_HDR];
	uint32_t sender;

	if ((ethernet->type != PP_HTONS(ETHTYPE_ARP)) ||
	    (arp->hwlen != CNA_MAC_SIZE) || (arp->protolen != sizeof(sender))) {
		return;
	}
	(void)memcpy(&sender, &arp->sipaddr, sizeof(sender));
	for (size_t i = 0U; (i < OPERATORS) && (sender != 0U); i++) {
		if (peers[i].next_hop == sender) {
			hear_from(&peers[i], &arp->shwaddr, cna_now_us());
		}
	}
}

void peers_confirm(void)
{
	for (size_t i = 0U; i < OPERATORS; i++) {
		peers[i].ask_us = 0U;
	}
}

/* One question serves all that are behind that address. */
static void ask_for(uint32_t next_hop, uint64_t now_us)
{
	const ip4_addr_t ip = { next_hop };

	(void)etharp_request(interface, &ip);
	for (struct peer *each = peers; each < &peers[OPERATORS]; each++) {
		if (each->next_hop == next_hop) {
			uint8_t backoff = LWIP_MIN(each->silences, BACKOFF_MAX);

			each->ask_us = now_us + (SECOND_US << backoff);
			each->silences = backoff + 1U;
		}
	}
}

void peers_tick(void)
{
	uint64_t now_us = cna_now_us();
	bool has_address = !ip4_addr_isany(netif_ip4_addr(interface));

	for (size_t i = 0U; has_address && (i < OPERATORS); i++) {
		if ((peers[i].next_hop != 0U) && (now_us >= peers[i].ask_us)) {
			ask_for(peers[i].next_hop, now_us);
		}
	}
	if (has_fixed_gateway) {
		peers[GATEWAY].until_us = now_us + PEER_LIFE_US;
	}
	publish(now_us);
}
