/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <string.h>

#include <lwip/ip.h>
#include <lwip/udp.h>

#include "address.h"
#include "api/text.h"
#include "discovery.h"

#define VERSION	     1U
#define QUERY_MAGIC  "CNA?"
#define ANSWER_MAGIC "CNA!"
#define MAGIC_SIZE   4U
#define SERIAL_SIZE  8U
#define BY_SERIAL    0x01U

/* Every new device answers a broadcast, so each does so seldom. */
#define BROADCASTS_PER_SECOND 10U

/* Numbers are big-endian. */
struct query {
	uint8_t magic[MAGIC_SIZE];
	uint8_t version;
	uint8_t flags;
	uint8_t reserved[2];
	uint8_t serial[SERIAL_SIZE];
	uint8_t padding[48];
};

struct answer {
	uint8_t magic[MAGIC_SIZE];
	uint8_t version;
	uint8_t state;
	uint16_t https_port;
	uint8_t serial[SERIAL_SIZE];
	uint8_t mac[CNA_MAC_SIZE];
	uint8_t obstacle;
	uint8_t reserved;
};

_Static_assert(sizeof(struct answer) < sizeof(struct query), "no amplifier");

static uint8_t own_serial[SERIAL_SIZE];
static uint8_t obstacle;
static enum discovery_state (*own_state)(void);
static uint64_t refusals;

static bool read_query(const struct pbuf *datagram, struct query *query)
{
	return (pbuf_copy_partial(datagram, query, sizeof(*query), 0U) ==
		sizeof(*query)) &&
	       (memcmp(query->magic, QUERY_MAGIC, MAGIC_SIZE) == 0) &&
	       (query->version >= VERSION);
}

static bool is_for_us(const struct query *query)
{
	if ((query->flags & BY_SERIAL) != 0U) {
		return memcmp(query->serial, own_serial, SERIAL_SIZE) == 0;
	}
	/* guard: enrolled-is-silent */
	return own_state() != DISCOVERY_ENROLLED;
}

static bool has_turn(void)
{
	static uint64_t second;
	static unsigned int answers;
	uint64_t now = cna_now_us() / US_PER_SECOND;

	if (now != second) {
		second = now;
		answers = 0U;
	}
	if (answers == BROADCASTS_PER_SECOND) {
		return false;
	}
	answers++;
	return true;
}

static bool may_answer(const ip4_addr_t *peer, u16_t port)
{
	const struct netif *netif = ip_current_netif();
	const ip4_addr_t *own = netif_ip4_addr(netif);

	if ((port == 0U) || ip4_addr_isany(peer) || ip4_addr_isany(own)) {
		return false;
	}
	if (ip4_addr_eq(ip4_current_dest_addr(), own)) {
		return true;
	}
	/* guard: broadcast-from-neighbours */
	return ip4_addr_net_eq(peer, own, netif_ip4_netmask(netif)) &&
	       has_turn();
}

static void send_answer(struct udp_pcb *pcb, const ip4_addr_t *peer, u16_t port)
{
	struct answer answer = {
		.version = VERSION,
		.state = (uint8_t)own_state(),
		.obstacle = obstacle,
		.https_port = lwip_htons(address_network()->https_port),
	};
	struct pbuf *datagram =
		pbuf_alloc(PBUF_TRANSPORT, sizeof(answer), PBUF_RAM);

	if (datagram == NULL) {
		return;
	}
	(void)memcpy(answer.magic, ANSWER_MAGIC, MAGIC_SIZE);
	(void)memcpy(answer.serial, own_serial, SERIAL_SIZE);
	(void)memcpy(answer.mac, ip_current_netif()->hwaddr, CNA_MAC_SIZE);
	(void)pbuf_take(datagram, &answer, sizeof(answer));
	(void)udp_sendto(pcb, datagram, peer, port);
	(void)pbuf_free(datagram);
}

static void hear(void *unused, struct udp_pcb *pcb, struct pbuf *datagram,
		 const ip_addr_t *from, u16_t port)
{
	const ip_addr_t peer = *from;
	struct query query;

	(void)unused;
	if (!read_query(datagram, &query)) {
		refusals++;
	} else if (is_for_us(&query)) {
		if (may_answer(&peer, port)) {
			send_answer(pcb, &peer, port);
		} else {
			refusals++;
		}
	}
	(void)pbuf_free(datagram);
}

void discovery_init(const struct cna_device *device,
		    enum discovery_state (*get_state)(void))
{
	struct udp_pcb *pcb = udp_new();
	uint64_t serial = device->serial;

	for (size_t i = SERIAL_SIZE; i > 0U; i--) {
		own_serial[i - 1U] = (uint8_t)serial;
		serial >>= 8;
	}
	obstacle = (uint8_t)device->obstacle;
	own_state = get_state;
	if (pcb == NULL) {
		abort();
	}
	/* The echo service may have been given this port, and keeps it. */
	if (udp_bind(pcb, IP_ADDR_ANY, CNA_DISCOVERY_PORT) == ERR_OK) {
		udp_recv(pcb, hear, NULL);
	}
}

uint64_t discovery_refusals(void)
{
	return refusals;
}
