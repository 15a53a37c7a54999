/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Ethernet on the monitor's frames: the VLAN tag, and the queue for sending. */

#ifndef LINK_H
#define LINK_H

#include <stdbool.h>

#include <lwip/netif.h>
#include <lwip/prot/ethernet.h>

#include "settings.h"

/* What link_receive() returns in place of a length. */
#define LINK_REFUSED 0
#define LINK_EMPTY   (-1)

/* lwIP gives its IP packets to `send_packet`, and its frames to the queue. */
struct netif *link_init(const struct settings *settings,
			netif_output_fn send_packet);

/* 0: none. Frames that are already queued keep their tag. */
void link_set_vlan(uint16_t vlan);

/* The length of the next frame, which lasts until the next call. */
int link_receive(const uint8_t **untagged);
/* Where that frame came from. */
const struct eth_addr *link_sender(void);

/* True while the queue has room only for the packets of connections. */
bool link_is_congested(void);

/* Sends what the monitor will take, and returns when to try the rest. */
uint64_t link_flush(void);

#endif /* LINK_H */
