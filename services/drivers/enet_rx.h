/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* ENET's receive ring 0. Frames are taken in the order of their arrival. */

#ifndef ENET_RX_H
#define ENET_RX_H

#include <cna/enet.h>
#include <cna/service.h>

void enet_rx_init(void);
/* With the MAC off: rebuilds the ring, whose frames are lost. */
void enet_rx_rewind(void);
bool enet_rx_has_more_than(uint32_t frames);

/* These two need a frame. False if it arrived damaged. */
bool enet_rx_open(struct enet_frame *frame);
void enet_rx_release(void);
/*
 * Releases frames unopened, while more than `leave` wait, and returns how many.
 * Each is judged by its head, which beyond a short frame's end means nothing.
 */
#define ENET_RX_HEAD 34U
uint32_t enet_rx_skip(uint32_t most, uint32_t leave,
		      bool (*is_unwanted)(const uint8_t *head));
/* After a batch of releases. */
void enet_rx_resume(void);

#endif /* ENET_RX_H */
