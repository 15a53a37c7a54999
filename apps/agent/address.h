/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The agent's IP address: from the settings, or from DHCP. */

#ifndef ADDRESS_H
#define ADDRESS_H

#include <lwip/netif.h>

#include "settings.h"

void address_init(const struct settings *settings, struct netif *netif);

/* For when this may be another network: announces it, or asks for it again. */
void address_confirm(void);

/* Tells the monitor of a new one. Call before any frame is sent from it. */
void address_publish(void);

/* Call once a second. */
void address_tick(void);

#endif /* ADDRESS_H */
