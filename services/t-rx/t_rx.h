/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* T-RX: who gets each received frame. */

#ifndef T_RX_H
#define T_RX_H

#include "cna_linux.h"

void t_rx_init(void);
/* Linux's call: fills up to a batch of its descriptors. */
int t_rx_receive(struct cna_linux_ring *ring);
/* Classifies up to a batch with no help from Linux. */
void t_rx_poll(bool linux_started);
/* Whether the NIC's ring has more frames than should wait for a slow tick. */
bool t_rx_is_behind(uint64_t now_us);
void t_rx_drop_backlog(void);
/* True once, when Linux waits and could take a frame again. */
bool t_rx_wakes_linux(void);
void t_rx_expect_linux_to_wait(void);

#endif /* T_RX_H */
