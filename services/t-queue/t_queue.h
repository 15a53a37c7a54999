/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* T-Queue: a bounded queue of copied frames. */

#ifndef T_QUEUE_H
#define T_QUEUE_H

#include "cna_state.h"

static inline bool t_queue_is_empty(const struct t_queue *queue)
{
	return queue->pushed == queue->popped;
}

static inline bool t_queue_is_full(const struct t_queue *queue)
{
	return queue->pushed - queue->popped == queue->size;
}

/* The queue must not be full. */
void t_queue_push(struct t_queue *queue, const struct cna_frame *frame);
/* The frame's data stays valid until the next push. False if there is none. */
bool t_queue_peek(const struct t_queue *queue, struct cna_frame *frame);
/* The queue must not be empty. */
void t_queue_pop(struct t_queue *queue);

#endif /* T_QUEUE_H */
