/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * The hosts that the agent depends on. The monitor keeps Linux from speaking as
 * one of them. They outlast a restart, so that a stranger who could cause one
 * would not flush them.
 */

#ifndef PEERS_H
#define PEERS_H

#include <lwip/netif.h>

#include "stream.h"

void peers_init(struct netif *netif, bool close_to_linux);

/* Call when the interface has its address, or has begun to ask for one. */
void peers_note_network(void);
/* Call before that, if it leaves another network. */
void peers_forget_servers(void);

/* Call when a lease has been bound. */
void peers_note_lease(const ip4_addr_t *dhcp_server);

/* Call only for a connection that has authenticated. */
void peers_note_operator(const struct stream *stream);
/* Whether it comes from one of the last operators' addresses, however old. */
bool peers_is_familiar(const struct stream *stream);

/* Learns from ARP. The frame is untagged, and long enough for that. */
void peers_hear(const uint8_t *frame);

/* For when this may be another network: asks for the MAC addresses again. */
void peers_confirm(void);

/* Call several times a second. */
void peers_tick(void);

#endif /* PEERS_H */
