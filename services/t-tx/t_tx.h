/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* T-TX: ring 0 for copies of Linux's frames, ring 2 for trusted ones. */

#ifndef T_TX_H
#define T_TX_H

#include "cna_linux.h"

/* Each verdict is also the counter that it advances. */
enum t_tx_verdict {
	T_TX_PASS = CNA_COUNT_LINUX_TX,
	T_TX_MALFORMED = CNA_COUNT_TX_MALFORMED,
	T_TX_IDENTITY = CNA_COUNT_TX_IDENTITY,
	T_TX_LINK_CONTROL = CNA_COUNT_TX_LINK_CONTROL,
};

/* G4. The frame has at least CNA_FRAME_MIN bytes. */
enum t_tx_verdict t_tx_filter(const struct cna_setup *setup,
			      const uint8_t *frame, size_t length);

void t_tx_init(struct cna *cna);
/* With the MAC off: rebuilds the rings, keeping the unsent frames. */
void t_tx_rewind(struct cna *cna);
/* Linux's call: copies up to a batch of whole frames. */
int t_tx_transmit(struct cna *cna, struct cna_linux_ring *ring);
/* False if the frame must wait. */
bool t_tx_send_trusted(struct cna *cna, const void *frame, uint16_t length);
/* Notes which frames have left. */
void t_tx_reap(struct cna *cna);
/* Whether frames wait, and none has left since the last time of asking. */
bool t_tx_is_stalled(struct cna *cna);
/* Makes sure that the NIC is working on both rings. */
void t_tx_kick(const struct cna *cna);
bool t_tx_linux_awaits_share(const struct cna *cna);
void t_tx_wake_linux(struct cna *cna);

#endif /* T_TX_H */
