/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <lwip/etharp.h>
#include <lwip/ip.h>
#include <lwip/prot/tcp.h>
#include <netif/ethernet.h>

#include "connections.h"
#include "link.h"
#include "packets.h"
#include "peers.h"
#include "refusals.h"
#include "syn_cookies.h"

#define FRAMES_PER_RUN 32U

static struct netif *interface;

static const struct eth_addr *connection_mac(const struct pbuf *packet)
{
	const struct ip_hdr *ip = packet->payload;
	const struct tcp_hdr *tcp = (const void *)&ip[1];

	/* lwIP sends TCP with no IP options, and both headers in one piece. */
	if (IPH_PROTO(ip) != IP_PROTO_TCP) {
		return NULL;
	}
	return connections_mac_of(ip->dest.addr, lwip_ntohs(tcp->dest));
}

/*
 * A neighbour is answered at the MAC address that it spoke from. Asking ARP
 * would let a flood from made-up addresses push the operator out of its table.
 */
static err_t send_packet(struct netif *netif, struct pbuf *packet,
			 const ip4_addr_t *to)
{
	const struct eth_addr *mac = connection_mac(packet);

	if (syn_cookies_are_replaying()) {
		return ERR_OK;
	}
	if (mac == NULL) {
		if (link_is_congested()) {
			refusals_count(REFUSAL_FRAME_NO_ROOM);
			return ERR_MEM;
		}
		if (ip4_addr_eq(to, ip4_current_src_addr())) {
			mac = link_sender();
		}
	}
	if ((mac == NULL) || !ip4_addr_net_eq(to, netif_ip4_addr(netif),
					      netif_ip4_netmask(netif))) {
		return etharp_output(netif, packet, to);
	}
	return ethernet_output(netif, packet, (struct eth_addr *)netif->hwaddr,
			       mac, ETHTYPE_IP);
}

struct netif *packets_init(const struct settings *settings)
{
	interface = link_init(settings, send_packet);
	return interface;
}

static void deliver(const uint8_t *frame, size_t length)
{
	struct pbuf *copy = pbuf_alloc(PBUF_RAW, (u16_t)length, PBUF_POOL);

	if (copy == NULL) {
		refusals_count(REFUSAL_FRAME_NO_ROOM);
		PBUF_CHECK_FREE_OOSEQ();
		return;
	}
	(void)pbuf_take(copy, frame, (u16_t)length);
	(void)ethernet_input(copy, interface);
}

bool packets_receive(void)
{
	for (uint32_t i = 0U; i < FRAMES_PER_RUN; i++) {
		const uint8_t *frame;
		int length = link_receive(&frame);

		if (length == LINK_EMPTY) {
			return false;
		}
		if (length == LINK_REFUSED) {
			continue;
		}
		peers_hear(frame);
		deliver(frame, (size_t)length);
		if (syn_cookies_settle(interface)) {
			deliver(frame, (size_t)length);
			(void)syn_cookies_settle(interface);
		}
	}
	return true;
}
