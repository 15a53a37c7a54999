/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <string.h>

#include <lwip/etharp.h>
#include <netif/ethernet.h>

#include <cna/service.h>

#include "link.h"
#include "refusals.h"

#define MTU	       1500U
#define ADDRESSES_SIZE (2U * CNA_MAC_SIZE)
#define UNTAGGED_MIN   (SIZEOF_ETH_HDR + SIZEOF_ETHARP_HDR)
#define UNTAGGED_MAX   (SIZEOF_ETH_HDR + MTU)
#define GROUP_BIT      0x01U
#define VLAN_ID_MASK   0x0fffU

#define RETRY_US 1000U

/* The last slots are for connections, so that a flood of pings leaves room. */
#define OUTBOX_SLOTS	     96U
#define OUTBOX_SLOTS_FOR_ALL 64U

struct outgoing {
	size_t length;
	uint8_t bytes[UNTAGGED_MAX + SIZEOF_VLAN_HDR];
};

static struct netif interface;
static uint16_t own_vlan;
static struct eth_addr linux_mac;
static struct eth_addr sender;
static struct outgoing outbox[OUTBOX_SLOTS];
static size_t outbox_start;
static size_t outbox_length;

static err_t queue_frame(struct netif *netif, struct pbuf *frame)
{
	struct outgoing *slot =
		&outbox[(outbox_start + outbox_length) % OUTBOX_SLOTS];
	const uint16_t tag[] = { PP_HTONS(ETHTYPE_VLAN), lwip_htons(own_vlan) };
	size_t tag_size = (own_vlan != 0U) ? sizeof(tag) : 0U;

	(void)netif;
	if ((outbox_length == OUTBOX_SLOTS) ||
	    (frame->tot_len > UNTAGGED_MAX)) {
		return ERR_MEM;
	}
	(void)pbuf_copy_partial(frame, slot->bytes, ADDRESSES_SIZE, 0U);
	/* Without a VLAN, the rest of the frame overwrites it. */
	(void)memcpy(&slot->bytes[ADDRESSES_SIZE], tag, sizeof(tag));
	(void)pbuf_copy_partial(frame, &slot->bytes[ADDRESSES_SIZE + tag_size],
				frame->tot_len - ADDRESSES_SIZE,
				ADDRESSES_SIZE);
	slot->length = frame->tot_len + tag_size;
	outbox_length++;
	return ERR_OK;
}

static err_t describe(struct netif *netif)
{
	const struct cna_endpoint self = cna_get_endpoint();

	(void)memcpy(netif->hwaddr, self.mac, CNA_MAC_SIZE);
	netif->hwaddr_len = CNA_MAC_SIZE;
	netif->mtu = MTU;
	netif->flags = NETIF_FLAG_BROADCAST | NETIF_FLAG_ETHARP |
		       NETIF_FLAG_ETHERNET | NETIF_FLAG_LINK_UP;
	netif->linkoutput = queue_frame;
	return ERR_OK;
}

struct netif *link_init(const struct settings *settings,
			netif_output_fn send_packet)
{
	(void)memcpy(linux_mac.addr, settings->device.linux_mac, CNA_MAC_SIZE);
	(void)netif_add_noaddr(&interface, NULL, describe, ethernet_input);
	interface.output = send_packet;
	netif_set_default(&interface);
	netif_set_up(&interface);
	return &interface;
}

void link_set_vlan(uint16_t vlan)
{
	own_vlan = vlan;
}

/*
 * Drops what a switch reflects from our MAC address or Linux's configured one.
 * It is no defence against a Linux that changes its address.
 */
static bool is_from_elsewhere(void)
{
	return ((sender.addr[0] & GROUP_BIT) == 0U) &&
	       (memcmp(sender.addr, linux_mac.addr, CNA_MAC_SIZE) != 0) &&
	       (memcmp(sender.addr, interface.hwaddr, CNA_MAC_SIZE) != 0);
}

static uint16_t field_at(const uint8_t *bytes)
{
	return (uint16_t)((bytes[0] << 8) | bytes[1]);
}

int link_receive(const uint8_t **untagged)
{
	static uint8_t buffer[CNA_FRAME_MAX];
	int result = cna_receive(buffer, sizeof(buffer));
	size_t length = (size_t)result;
	uint8_t *frame = buffer;
	uint16_t vlan = 0U;

	if (result < 0) {
		return LINK_EMPTY;
	}
	if ((length >= UNTAGGED_MIN) &&
	    (field_at(&frame[ADDRESSES_SIZE]) == ETHTYPE_VLAN)) {
		vlan = field_at(&frame[SIZEOF_ETH_HDR]) & VLAN_ID_MASK;
		frame = memmove(&frame[SIZEOF_VLAN_HDR], frame, ADDRESSES_SIZE);
		length -= SIZEOF_VLAN_HDR;
	}
	(void)memcpy(sender.addr, &frame[CNA_MAC_SIZE], CNA_MAC_SIZE);

	if (vlan != own_vlan) {
		refusals_count(REFUSAL_FRAME_VLAN);
		return LINK_REFUSED;
	}
	if ((length < UNTAGGED_MIN) || (length > UNTAGGED_MAX) ||
	    !is_from_elsewhere()) {
		refusals_count(REFUSAL_FRAME_INVALID);
		return LINK_REFUSED;
	}
	*untagged = frame;
	return (int)length;
}

const struct eth_addr *link_sender(void)
{
	return &sender;
}

bool link_is_congested(void)
{
	return outbox_length >= OUTBOX_SLOTS_FOR_ALL;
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
