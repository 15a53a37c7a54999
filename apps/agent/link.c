/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <string.h>

#include <lwip/etharp.h>
#include <lwip/ip.h>
#include <lwip/prot/tcp.h>
#include <netif/ethernet.h>

#include <cna/service.h>
#include <cna_config.h>

#include "connections.h"
#include "link.h"
#include "refusals.h"
#include "syn_cookies.h"

#define MTU	       1500U
#define ADDRESSES_SIZE (2U * CNA_MAC_SIZE)
#define UNTAGGED_MIN   (SIZEOF_ETH_HDR + SIZEOF_ETHARP_HDR)
#define UNTAGGED_MAX   (SIZEOF_ETH_HDR + MTU)
#define GROUP_BIT      0x01U
#define VLAN_ID_MASK   0x0fffU
#define TAG_SIZE       ((CNA_CFG_AGENT_VLAN != 0) ? SIZEOF_VLAN_HDR : 0U)

#define FRAMES_PER_RUN 32U
#define RETRY_US       1000U

/* The last slots are for connections, so that a flood of pings leaves room. */
#define OUTBOX_SLOTS	     96U
#define OUTBOX_SLOTS_FOR_ALL 64U

struct outgoing {
	size_t length;
	uint8_t bytes[UNTAGGED_MAX + SIZEOF_VLAN_HDR];
};

static struct netif interface;
static struct eth_addr sender;
static struct outgoing outbox[OUTBOX_SLOTS];
static size_t outbox_start;
static size_t outbox_length;

static err_t queue_frame(struct netif *netif, struct pbuf *frame)
{
	struct outgoing *slot =
		&outbox[(outbox_start + outbox_length) % OUTBOX_SLOTS];
	const uint16_t tag[] = { PP_HTONS(ETHTYPE_VLAN),
				 PP_HTONS(CNA_CFG_AGENT_VLAN) };

	(void)netif;
	if ((outbox_length == OUTBOX_SLOTS) ||
	    (frame->tot_len > UNTAGGED_MAX)) {
		return ERR_MEM;
	}
	(void)pbuf_copy_partial(frame, slot->bytes, ADDRESSES_SIZE, 0U);
	(void)memcpy(&slot->bytes[ADDRESSES_SIZE], tag, TAG_SIZE);
	(void)pbuf_copy_partial(frame, &slot->bytes[ADDRESSES_SIZE + TAG_SIZE],
				frame->tot_len - ADDRESSES_SIZE,
				ADDRESSES_SIZE);
	slot->length = frame->tot_len + TAG_SIZE;
	outbox_length++;
	return ERR_OK;
}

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
		if (outbox_length >= OUTBOX_SLOTS_FOR_ALL) {
			refusals_count(REFUSAL_FRAME_NO_ROOM);
			return ERR_MEM;
		}
		if (ip4_addr_eq(to, ip4_current_src_addr())) {
			mac = &sender;
		}
	}
	if ((mac == NULL) || !ip4_addr_net_eq(to, netif_ip4_addr(netif),
					      netif_ip4_netmask(netif))) {
		return etharp_output(netif, packet, to);
	}
	return ethernet_output(netif, packet, (struct eth_addr *)netif->hwaddr,
			       mac, ETHTYPE_IP);
}

static err_t describe(struct netif *netif)
{
	const struct cna_endpoint self = cna_get_endpoint();

	(void)memcpy(netif->hwaddr, self.mac, CNA_MAC_SIZE);
	netif->hwaddr_len = CNA_MAC_SIZE;
	netif->mtu = MTU;
	netif->flags = NETIF_FLAG_BROADCAST | NETIF_FLAG_ETHARP |
		       NETIF_FLAG_ETHERNET | NETIF_FLAG_LINK_UP;
	netif->output = send_packet;
	netif->linkoutput = queue_frame;
	return ERR_OK;
}

struct netif *link_init(void)
{
	(void)netif_add_noaddr(&interface, NULL, describe, ethernet_input);
	netif_set_default(&interface);
	netif_set_up(&interface);
	return &interface;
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
	(void)ethernet_input(copy, &interface);
}

/*
 * Drops what a switch reflects from our MAC address or Linux's configured one.
 * It is no defence against a Linux that changes its address.
 */
static bool is_from_elsewhere(void)
{
	static const struct eth_addr linux_mac = { CNA_CFG_LINUX_MAC };

	return ((sender.addr[0] & GROUP_BIT) == 0U) &&
	       (memcmp(sender.addr, linux_mac.addr, CNA_MAC_SIZE) != 0) &&
	       (memcmp(sender.addr, interface.hwaddr, CNA_MAC_SIZE) != 0);
}

static uint16_t field_at(const uint8_t *bytes)
{
	return (uint16_t)((bytes[0] << 8) | bytes[1]);
}

static void take_frame(uint8_t *frame, size_t length)
{
	uint16_t vlan = 0U;

	if ((length >= UNTAGGED_MIN) &&
	    (field_at(&frame[ADDRESSES_SIZE]) == ETHTYPE_VLAN)) {
		vlan = field_at(&frame[SIZEOF_ETH_HDR]) & VLAN_ID_MASK;
		frame = memmove(&frame[SIZEOF_VLAN_HDR], frame, ADDRESSES_SIZE);
		length -= SIZEOF_VLAN_HDR;
	}
	(void)memcpy(sender.addr, &frame[CNA_MAC_SIZE], CNA_MAC_SIZE);

	if (vlan != CNA_CFG_AGENT_VLAN) {
		refusals_count(REFUSAL_FRAME_VLAN);
	} else if ((length < UNTAGGED_MIN) || (length > UNTAGGED_MAX) ||
		   !is_from_elsewhere()) {
		refusals_count(REFUSAL_FRAME_INVALID);
	} else {
		deliver(frame, length);
		if (syn_cookies_settle(&interface)) {
			deliver(frame, length);
			(void)syn_cookies_settle(&interface);
		}
	}
}

bool link_receive(void)
{
	static uint8_t frame[CNA_FRAME_MAX];

	for (uint32_t i = 0U; i < FRAMES_PER_RUN; i++) {
		int length = cna_receive(frame, sizeof(frame));

		if (length < 0) {
			return false;
		}
		take_frame(frame, (size_t)length);
	}
	return true;
}

const struct eth_addr *link_sender(void)
{
	return &sender;
}

uint64_t link_flush(void)
{
	size_t waiting = outbox_length;

	while (outbox_length != 0U) {
		const struct outgoing *slot = &outbox[outbox_start];

		if (cna_send(slot->bytes, slot->length) == CNA_E_AGAIN) {
			return (outbox_length == waiting)
				       ? cna_now_us() + RETRY_US
				       : CNA_RUN_SOON;
		}
		outbox_start = (outbox_start + 1U) % OUTBOX_SLOTS;
		outbox_length--;
	}
	return CNA_RUN_WHEN_NEEDED;
}
