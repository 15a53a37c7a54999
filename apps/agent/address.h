/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The agent's IP address: from the settings, or from DHCP. */

#ifndef AGENT_ADDRESS_H
#define AGENT_ADDRESS_H

#include <lwip/netif.h>

#include "settings.h"

/* A device with a store stays silent for now: that may name another address. */
void address_init(const struct settings *settings, struct netif *netif);

/* Takes that address and VLAN. If they are new, every connection ends. */
void address_change(const struct network *network);
const struct network *address_network(void);

/* For the DHCP server. The text must last, and may be empty. */
void address_set_name(const char *name);

/* Whether any host could have it. It is in host order. */
bool address_is_usable(uint32_t ip);

/* For when this may be another network: announces it, or asks for it again. */
void address_confirm(void);

/* Tells the monitor of a new one. Call before any frame is sent from it. */
void address_publish(void);

/* Call once a second. */
void address_tick(void);

#endif /* AGENT_ADDRESS_H */
