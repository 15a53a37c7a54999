/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <lwip/ip.h>
#include <lwip/udp.h>

#include "refusals.h"
#include "udp_echo.h"

/* Two services that answer anything would answer each other for ever. */
static bool would_answer_back(u16_t port, u16_t own_port)
{
	/* No port, echo, users, daytime, quote, chargen and time. */
	static const u16_t ports[] = { 0U, 7U, 11U, 13U, 17U, 19U, 37U };

	for (size_t i = 0U; i < LWIP_ARRAYSIZE(ports); i++) {
		if (port == ports[i]) {
			return true;
		}
	}
	return port == own_port;
}

static void answer(void *unused, struct udp_pcb *pcb, struct pbuf *datagram,
		   const ip_addr_t *from, u16_t port)
{
	const ip_addr_t peer = *from;

	(void)unused;
	if (would_answer_back(port, pcb->local_port) ||
	    ip4_addr_isany_val(peer) ||
	    !ip4_addr_eq(ip4_current_dest_addr(),
			 netif_ip4_addr(ip_current_netif()))) {
		refusals_count(REFUSAL_ECHO_LOOP);
	} else {
		(void)udp_sendto(pcb, datagram, &peer, port);
	}
	(void)pbuf_free(datagram);
}

void udp_echo_init(uint16_t port)
{
	struct udp_pcb *pcb = udp_new();

	if ((pcb == NULL) || (udp_bind(pcb, IP_ADDR_ANY, port) != ERR_OK)) {
		abort();
	}
	udp_recv(pcb, answer, NULL);
}
