/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Two of ENET's transmit rings, between which the NIC takes turns. */

#ifndef ENET_TX_H
#define ENET_TX_H

#include <cna/port.h>

enum enet_tx_ring {
	ENET_TX_RING0, /* interrupts for each frame */
	ENET_TX_RING2,
	ENET_TX_RINGS
};

/* With the MAC off: rebuilds the rings, keeping the pending frames. */
void enet_tx_rewind(void);

/* These two need fewer than CNA_TX_SLOTS frames to be pending. */
uint8_t *enet_tx_next_buffer(enum enet_tx_ring which);
void enet_tx_publish(enum enet_tx_ring which, uint16_t length, uint32_t flags);
/* Makes sure that the NIC is working on what was published. */
void enet_tx_kick(enum enet_tx_ring which);

/* Notes which frames have left. True if any has since the last look. */
bool enet_tx_reap(enum enet_tx_ring which);
/* As of that look. The first count runs freely. */
uint32_t enet_tx_done(enum enet_tx_ring which);
uint32_t enet_tx_pending(enum enet_tx_ring which);

#endif /* ENET_TX_H */
