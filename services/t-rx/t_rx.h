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
/*
 * These need no help from Linux. Both classify what is beyond half of the NIC's
 * ring, and shed those of Linux's frames for which its backlog has no room. A
 * poll takes at least a batch.
 */
void t_rx_poll(bool linux_started);
void t_rx_make_room(bool linux_started);
/* Whether a tick need only make room. */
bool t_rx_poll_can_wait(uint64_t now_us);
/* Whether the ring is over half full, and whether it was so lately. */
bool t_rx_is_crowded(void);
bool t_rx_is_flooded(uint64_t now_us);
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
enum t_rx_verdict t_rx_classify(const struct cna_setup *setup,
				const uint8_t *frame, size_t length);
/*
 * A short cut, by the first 34 bytes: true only for frames that are T_RX_LINUX,
 * whatever follows the end of a shorter one.
 */
bool t_rx_is_plainly_linuxs(const struct cna_endpoint *trusted,
			    const uint8_t *head);

#endif /* T_RX_H */
