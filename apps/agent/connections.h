/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The HTTPS port: takes each connection through its stages. */

#ifndef CONNECTIONS_H
#define CONNECTIONS_H

#include <stdbool.h>
#include <stdint.h>

#include <lwip/prot/ethernet.h>

/* Until this is called, lwIP resets every connection. */
void connections_listen(uint16_t port);
/* Later connections come to this port. Those that are open stay. */
void connections_move(uint16_t port);

/* One run's work. `flooded`: frames are waiting. True if there is more to do.
 */
bool connections_run(uint64_t now_us, bool flooded);

/* NULL unless a connection has this peer. `ip` is in network order. */
const struct eth_addr *connections_mac_of(uint32_t ip, uint16_t port);

uint64_t connections_authenticated(void);

/* When an operator's reset is due, or CNA_NEVER. */
uint64_t connections_reset_us(void);

#endif /* CONNECTIONS_H */
