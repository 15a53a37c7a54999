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
#include "link.h"
#include "peers.h"
#include "refusals.h"
#include "store/store.h"

/* In lwIP's dhcp.c: how often it asks for its old address. */
#define REBOOT_TRIES 2U

/* For the store, in seconds. Without it a device can still say what is wrong.
 */
#define PATIENCE 30U

static struct netif *interface;
static struct network in_force;
static bool has_joined;
static unsigned int seconds_waited;
static struct dhcp dhcp;
static uint32_t published;
static bool was_bound;

static void leave(void)
{
	if (in_force.dhcp) {
		dhcp_release_and_stop(interface);
	}
	netif_set_addr(interface, NULL, NULL, NULL);
	etharp_cleanup_netif(interface);
	peers_forget_servers();
}

static void join(void)
{
	const ip4_addr_t ip = { lwip_htonl(in_force.ip) };
	const ip4_addr_t mask = { lwip_htonl(network_mask(&in_force)) };
	const ip4_addr_t gateway = { lwip_htonl(in_force.gateway) };

	link_set_vlan(in_force.vlan);
	if (in_force.dhcp) {
		(void)dhcp_start(interface);
	} else {
		netif_set_addr(interface, &ip, &mask, &gateway);
	}
	peers_note_network();
	has_joined = true;
}

void address_init(const struct settings *settings, struct netif *netif)
{
	interface = netif;
	in_force = settings->network;
	dhcp_set_struct(netif, &dhcp);
	peers_init(netif, settings->lockdown.peers);
	if (!store_exists()) {
		join();
	}
}

void address_change(const struct network *network)
{
	/* Connections and the lease outlast a change of the port alone. */
	in_force.https_port = network->https_port;
	if (has_joined) {
		if (network_equals(network, &in_force)) {
			return;
		}
		leave();
	}
	in_force = *network;
	join();
}

const struct network *address_network(void)
{
	return &in_force;
}

void address_set_name(const char *name)
{
	netif_set_hostname(interface, name);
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

bool address_is_usable(uint32_t ip)
{
	uint32_t network = ip >> IP_CLASSA_NSHIFT;

	return (network != 0U) && (network != IP_LOOPBACKNET) &&
	       !IP_MULTICAST(ip) && !IP_BADCLASS(ip);
}

void address_publish(void)
{
	const ip4_addr_t *ip = netif_ip4_addr(interface);

	if ((dhcp.state == DHCP_STATE_BOUND) &&
	    !address_is_usable(lwip_ntohl(ip->addr))) {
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
	if (!has_joined) {
		if (++seconds_waited == PATIENCE) {
			join();
		}
		return;
	}
	dhcp_coarse_tmr();
	/* It stops after an unusable address, or when it finds no memory. */
	if (in_force.dhcp && (dhcp.state == DHCP_STATE_OFF)) {
		(void)dhcp_start(interface);
	}
}
