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
/* After a batch of releases. */
void enet_rx_resume(void);

#endif /* ENET_RX_H */
