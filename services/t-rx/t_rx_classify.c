/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <cna/device.h>

#include "cna_headers.h"
#include "t_rx.h"

#define AT_TYPE		  12U
#define AT_IP_DESTINATION 30U

static bool is_broadcast(const uint8_t *frame)
{
	return (cna_be32(frame) == UINT32_MAX) &&
	       (cna_be16(&frame[4]) == UINT16_MAX);
}

enum t_rx_verdict t_rx_classify(const struct cna_setup *setup,
				const uint8_t *frame, size_t length)
{
	const struct cna_endpoint *trusted = &setup->trusted;
	struct cna_headers headers;

	/* guard: trusted-mac */
	if (!trusted->shared && cna_same_mac(frame, trusted->mac)) {
		return T_RX_TRUSTED;
	}

	cna_parse_headers(frame, length, &headers);
	if (cna_is_ip(trusted, headers.ip_destination) &&
	    (!trusted->shared || headers.malformed ||
	     (headers.destination_port == trusted->port))) {
		return T_RX_TRUSTED;
	}
	if (is_broadcast(frame) &&
	    ((headers.type == ETH_TYPE_ARP) ||
	     (headers.destination_port == DHCP_CLIENT_PORT) ||
	     (setup->discovery &&
	      (headers.destination_port == CNA_DISCOVERY_PORT)))) {
		return T_RX_BOTH;
	}
	return T_RX_LINUX;
}

bool t_rx_is_plainly_linuxs(const struct cna_endpoint *trusted,
			    const uint8_t *head)
{
	uint16_t type = cna_be16(&head[AT_TYPE]);

	/* guard: trusted-not-shed */
	if (cna_same_mac(head, trusted->mac) || (head[0] == UINT8_MAX)) {
		return false;
	}
	if (type == ETH_TYPE_IPV4) {
		/* guard: trusted-ip-not-shed */
		return cna_be32(&head[AT_IP_DESTINATION]) != trusted->ip;
	}
	return type == ETH_TYPE_IPV6;
}
