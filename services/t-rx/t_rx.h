/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* T-RX: who gets each received frame. */

#ifndef T_RX_H
#define T_RX_H

#include "cna_linux.h"

/* Linux's call: fills up to a batch of its descriptors. */
int t_rx_receive(struct cna_linux_ring *ring);
/* Classifies up to a batch with no help from Linux. */
void t_rx_poll(bool linux_started);
/* Whether the NIC's ring has more frames than should wait for a slow tick. */
bool t_rx_is_behind(uint64_t now_us);
void t_rx_drop_backlog(void);
/* True once, when Linux waits and could take a frame again. */
bool t_rx_wakes_linux(void);

enum t_rx_verdict {
	T_RX_LINUX,
	T_RX_TRUSTED,
	T_RX_BOTH
};

/* The frame has at least CNA_FRAME_MIN bytes. */
enum t_rx_verdict t_rx_classify(const struct cna_endpoint *trusted,
				const uint8_t *frame, size_t length);

#endif /* T_RX_H */
