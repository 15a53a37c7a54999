/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* T-TX: ring 0 for copies of Linux's frames, ring 2 for trusted ones. */

#ifndef T_TX_H
#define T_TX_H

#include <cna/smc.h>

#include "cna_linux.h"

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

/* Each verdict is also the counter that it advances. */
enum t_tx_verdict {
	T_TX_PASS = CNA_COUNT_LINUX_TX,
	T_TX_MALFORMED = CNA_COUNT_TX_MALFORMED,
	T_TX_IDENTITY = CNA_COUNT_TX_IDENTITY,
	T_TX_LINK_CONTROL = CNA_COUNT_TX_LINK_CONTROL,
	T_TX_PEER = CNA_COUNT_TX_PEER,
	T_TX_NOT_OWN = CNA_COUNT_TX_NOT_OWN,
};

void t_tx_set_peers(const struct cna_peer_table *table);

/* G4. The frame has at least CNA_FRAME_MIN bytes. */
enum t_tx_verdict t_tx_filter(const struct cna_setup *setup,
			      const uint8_t *frame, size_t length);

#endif /* T_TX_H */
