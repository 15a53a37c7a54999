/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <lwip/dhcp.h>
#include <lwip/etharp.h>
#include <lwip/prot/dhcp.h>

#include <cna/service.h>

#include "address.h"
#include "peers.h"
#include "refusals.h"

/* In lwIP's dhcp.c: how often it asks for its old address. */
#define REBOOT_TRIES 2U

static struct netif *interface;
static bool uses_dhcp;
static struct dhcp dhcp;
static uint32_t published;
static bool was_bound;

void address_init(const struct settings *settings, struct netif *netif)
{
	uint32_t netmask =
		(uint32_t)(UINT64_MAX << (32U - settings->prefix_length));
	const ip4_addr_t ip = { lwip_htonl(settings->ip) };
	const ip4_addr_t mask = { lwip_htonl(netmask) };
	const ip4_addr_t gateway = { lwip_htonl(settings->gateway) };

	interface = netif;
	uses_dhcp = settings->dhcp;
	if (uses_dhcp) {
		dhcp_set_struct(netif, &dhcp);
		(void)dhcp_start(netif);
	} else {
		netif_set_addr(netif, &ip, &mask, &gateway);
	}
	peers_init(netif, settings->lockdown.peers);
}

/* lwIP's link stays up otherwise: it could only learn of a return too late. */
void address_confirm(void)
{
	netif_set_link_down(interface);
	netif_set_link_up(interface);
	/* Another subnet's server may stay silent, so ask just once. */
	if (dhcp.state == DHCP_STATE_REBOOTING) {
		dhcp.tries = REBOOT_TRIES;
	}
	peers_confirm();
}

static bool is_usable(const ip4_addr_t *ip)
{
	uint32_t network = ip4_addr1(ip);

	return (network != 0U) && !ip4_addr_isloopback(ip) &&
	       !ip4_addr_ismulticast(ip) && !IP_BADCLASS(lwip_ntohl(ip->addr));
}

void address_publish(void)
{
	const ip4_addr_t *ip = netif_ip4_addr(interface);

	if ((dhcp.state == DHCP_STATE_BOUND) && !is_usable(ip)) {
		refusals_count(REFUSAL_DHCP_ADDRESS);
		dhcp_release_and_stop(interface);
	}
	if (ip->addr != published) {
		published = ip->addr;
		(void)cna_set_ip(lwip_ntohl(published));
	}
	if ((dhcp.state == DHCP_STATE_BOUND) && !was_bound) {
		peers_note_lease(&dhcp.server_ip_addr);
	}
	was_bound = dhcp.state == DHCP_STATE_BOUND;
}

void address_tick(void)
{
	dhcp_coarse_tmr();
	/* It stops after an unusable address, or when it finds no memory. */
	if (uses_dhcp && (dhcp.state == DHCP_STATE_OFF)) {
		(void)dhcp_start(interface);
	}
}
