/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* T-Queue: bounded queues of copied frames. */

#ifndef T_QUEUE_H
#define T_QUEUE_H

#include <cna/enet.h>
#include <cna/port.h>

enum t_queue {
	T_QUEUE_TRUSTED,
	T_QUEUE_BACKLOG, /* classified, and waiting for Linux */
	T_QUEUES
};

/* Returns how many frames that drops. */
uint32_t t_queue_clear(enum t_queue queue);
bool t_queue_is_empty(enum t_queue queue);
bool t_queue_is_full(enum t_queue queue);

/* The queue must not be full. */
void t_queue_push(enum t_queue queue, const struct enet_frame *frame);
/* The frame's data stays valid until the next push. False if there is none. */
bool t_queue_peek(enum t_queue queue, struct enet_frame *frame);
/* The queue must not be empty. */
void t_queue_pop(enum t_queue queue);

#endif /* T_QUEUE_H */
