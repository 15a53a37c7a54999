/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* T-TX: ring 0 for copies of Linux's frames, ring 2 for trusted ones. */

#ifndef T_TX_H
#define T_TX_H

#include "cna_linux.h"

void t_tx_init(void);
/* Linux's call: copies up to a batch of whole frames. */
int t_tx_transmit(struct cna_linux_ring *ring);
/* False if the frame must wait. */
bool t_tx_send_trusted(const void *frame, uint16_t length);
/* Notes which frames have left. */
void t_tx_reap(void);
/* Whether frames wait, and none has left since the last time of asking. */
bool t_tx_is_stalled(void);
/* Makes sure that the NIC is working on both rings. */
void t_tx_kick(void);
bool t_tx_linux_awaits_share(void);
/* True once, when Linux waits and has room again. */
bool t_tx_wakes_linux(void);
void t_tx_expect_linux_to_wait(void);

#endif /* T_TX_H */
