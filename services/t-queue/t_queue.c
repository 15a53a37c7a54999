/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "t_queue.h"

void t_queue_push(struct t_queue *queue, const struct cna_frame *frame)
{
	struct t_queue_slot *slot = &queue->slots[queue->pushed % queue->size];

	slot->length = frame->length;
	slot->status = frame->status;
	slot->flags = frame->flags;
	cna_port_copy(slot->data, frame->data, frame->length);
	queue->pushed++;
}

bool t_queue_peek(const struct t_queue *queue, struct cna_frame *frame)
{
	const struct t_queue_slot *slot =
		&queue->slots[queue->popped % queue->size];

	if (t_queue_is_empty(queue)) {
		return false;
	}
	frame->data = slot->data;
	frame->length = slot->length;
	frame->status = slot->status;
	frame->flags = slot->flags;
	return true;
}

void t_queue_pop(struct t_queue *queue)
{
	queue->popped++;
}
