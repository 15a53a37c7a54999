/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "cna_limits.h"
#include "t_queue.h"

/* guard: queue-size */
#define TRUSTED_SLOTS (CNA_QUEUE_KIB * 1024U / ENET_BUFFER_SIZE)

static struct slot {
	uint16_t length;
	uint16_t status;
	uint32_t flags;
	uint8_t data[ENET_BUFFER_SIZE - 8U];
} trusted[TRUSTED_SLOTS], backlog[CNA_BACKLOG_SLOTS];

static uint32_t pushed[T_QUEUES];
static uint32_t popped[T_QUEUES];

static struct slot *slot_of(enum t_queue queue, uint32_t nth)
{
	return (queue == T_QUEUE_TRUSTED) ? &trusted[nth % TRUSTED_SLOTS]
					  : &backlog[nth % CNA_BACKLOG_SLOTS];
}

uint32_t t_queue_clear(enum t_queue queue)
{
	uint32_t dropped = pushed[queue] - popped[queue];

	popped[queue] = pushed[queue];
	return dropped;
}

bool t_queue_is_empty(enum t_queue queue)
{
	return pushed[queue] == popped[queue];
}

bool t_queue_is_full(enum t_queue queue)
{
	/* guard: queue-full */
	return pushed[queue] - popped[queue] ==
	       ((queue == T_QUEUE_TRUSTED) ? TRUSTED_SLOTS : CNA_BACKLOG_SLOTS);
}

void t_queue_push(enum t_queue queue, const struct enet_frame *frame)
{
	struct slot *slot = slot_of(queue, pushed[queue]);

	slot->length = frame->length;
	slot->status = frame->status;
	slot->flags = frame->flags;
	cna_port_copy(slot->data, frame->data, frame->length);
	pushed[queue]++;
}

bool t_queue_peek(enum t_queue queue, struct enet_frame *frame)
{
	const struct slot *slot = slot_of(queue, popped[queue]);

	if (t_queue_is_empty(queue)) {
		return false;
	}
	*frame = (struct enet_frame){ slot->data, slot->length, slot->status,
				      slot->flags };
	return true;
}

void t_queue_pop(enum t_queue queue)
{
	popped[queue]++;
}
