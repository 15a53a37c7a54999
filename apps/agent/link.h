/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* lwIP's interface, on the monitor's frames. */

#ifndef LINK_H
#define LINK_H

#include <stdbool.h>

#include <lwip/netif.h>
#include <lwip/prot/ethernet.h>

struct netif *link_init(void);

/* Gives lwIP this run's frames. True if there may be more. */
bool link_receive(void);
/* Where the frame that lwIP is handling came from. */
const struct eth_addr *link_sender(void);

/* Sends what the monitor will take, and returns when to try the rest. */
uint64_t link_flush(void);

#endif /* LINK_H */
