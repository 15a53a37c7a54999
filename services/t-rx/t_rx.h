/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* T-RX: the one receive ring, and who gets each frame. */

#ifndef T_RX_H
#define T_RX_H

#include "cna_linux.h"

enum t_rx_verdict {
	T_RX_LINUX,
	T_RX_TRUSTED,
	T_RX_BOTH
};

/* The frame has at least CNA_FRAME_MIN bytes. */
enum t_rx_verdict t_rx_classify(const struct cna_endpoint *trusted,
				const uint8_t *frame, size_t length);

void t_rx_init(struct cna *cna);
/* With the MAC off: rebuilds the ring and gives it to the NIC. */
void t_rx_rewind(struct cna *cna);
/* Linux's call: fills up to a batch of its descriptors. */
int t_rx_receive(struct cna *cna, struct cna_linux_ring *ring);
/* Classifies up to a batch with no help from Linux. */
void t_rx_poll(struct cna *cna);
/* Whether more than this many frames wait in the NIC's ring. */
bool t_rx_has_more_than(const struct cna *cna, uint32_t frames);
void t_rx_wake_linux(struct cna *cna);
void t_rx_drop_backlog(struct cna *cna);

#endif /* T_RX_H */
