/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "cna_counters.h"
#include "cna_interlock.h"
#include "cna_settings.h"
#include "enet_rx.h"
#include "t_firewall.h"
#include "t_queue.h"
#include "t_rx.h"

static struct rx {
	uint64_t linux_read_us;
	bool linux_waits;
} rx;

/* The next of Linux's empty descriptors, read once and checked. */
struct linux_slot {
	bool open;
	struct cna_linux_desc desc;
	struct cna_linux_ptr buffer;
};

/* Queues the NIC's next frame if it is trusted. True if Linux is to get it. */
static bool sort_frame(struct enet_frame *frame)
{
	enum t_rx_verdict verdict;

	if (!enet_rx_open(frame)) {
		cna_count(CNA_COUNT_RX_DAMAGED, 1U);
		return false;
	}
	verdict = t_rx_classify(&cna_settings()->trusted, frame->data,
				frame->length);
	if (verdict != T_RX_LINUX) {
		t_queue_push(T_QUEUE_TRUSTED, frame);
		cna_count(CNA_COUNT_TRUSTED_RX, 1U);
		cna_count(CNA_COUNT_TRUSTED_RX_BYTES, frame->length);
	}
	/* guard: trusted-hidden */
	return verdict != T_RX_TRUSTED;
}

static void keep_for_linux(const struct enet_frame *frame, bool linux_started)
{
	/* Or it would reach Linux after the release. */
	if (t_firewall_is_cut_off()) {
		cna_count(CNA_COUNT_RX_QUARANTINED, 1U);
		return;
	}
	if (!linux_started) {
		cna_count(CNA_COUNT_RX_UNREAD, 1U);
		return;
	}
	/* guard: backlog-drops-oldest */
	if (t_queue_is_full(T_QUEUE_BACKLOG)) {
		t_queue_pop(T_QUEUE_BACKLOG);
		cna_count(CNA_COUNT_RX_UNREAD, 1U);
	}
	t_queue_push(T_QUEUE_BACKLOG, frame);
}

void t_rx_poll(bool linux_started)
{
	struct enet_frame frame;

	for (uint32_t i = 0U;
	     /* guard: poll-batch */
	     (i < CNA_BATCH) && !t_queue_is_full(T_QUEUE_TRUSTED) &&
	     enet_rx_has_more_than(0U);
	     i++) {
		if (sort_frame(&frame)) {
			keep_for_linux(&frame, linux_started);
		}
		enet_rx_release();
	}
	enet_rx_resume();
}

static int open_slot(const struct cna_linux_ring *ring, struct linux_slot *slot)
{
	int result = cna_linux_read_desc(ring, ring->used, &slot->desc);

	if (result != CNA_OK) {
		return result;
	}
	/* guard: receive-buffer-range */
	if (!cna_linux_check((uint64_t)slot->desc.buffer + ENET_RX_PAD,
			     CNA_RECEIVE_BUFFER_SIZE - ENET_RX_PAD,
			     &slot->buffer)) {
		return CNA_E_RANGE;
	}
	/* guard: descriptor-read-once */
	slot->open = true;
	return CNA_OK;
}

/* False if Linux's memory did not take the frame. */
static bool deliver(struct cna_linux_ring *ring, struct linux_slot *slot,
		    const struct enet_frame *frame)
{
	struct cna_linux_desc *desc = &slot->desc;

	/* Only now, so that a frame that waited meets the policy in force. */
	/* guard: firewall-in */
	if (!t_firewall_passes(CNA_TO_LINUX, frame->data, frame->length)) {
		return true;
	}
	desc->length = (uint16_t)(frame->length + ENET_RX_OVERHEAD);
	desc->status = (uint16_t)((desc->status & ENET_DESC_WRAP) |
				  (frame->status & ~ENET_DESC_WRAP));
	desc->flags = frame->flags;
	/* Linux may see the frame even if a copy fails (G3). */
	/* guard: receive-counts */
	cna_interlock_spend();
	if (!cna_port_linux_write(slot->buffer, frame->data, frame->length) ||
	    !cna_port_linux_write(cna_linux_desc_at(ring, ring->used), desc,
				  sizeof(*desc))) {
		return false;
	}
	slot->open = false;
	ring->used++;
	cna_count(CNA_COUNT_LINUX_RX, 1U);
	cna_count(CNA_COUNT_LINUX_RX_BYTES, frame->length);
	return true;
}

static bool has_work(void)
{
	return !t_queue_is_empty(T_QUEUE_BACKLOG) || enet_rx_has_more_than(0U);
}

/*
 * Takes the oldest frame: the backlog's came before any in the NIC's ring. One
 * that cannot be delivered is first in the backlog afterwards.
 */
static int take_frame(struct cna_linux_ring *ring, struct linux_slot *slot)
{
	struct enet_frame frame;
	int result = CNA_OK;

	if (t_queue_peek(T_QUEUE_BACKLOG, &frame)) {
		if (!deliver(ring, slot, &frame)) {
			return CNA_E_RANGE;
		}
		t_queue_pop(T_QUEUE_BACKLOG);
		return CNA_OK;
	}
	if (sort_frame(&frame) && !deliver(ring, slot, &frame)) {
		t_queue_push(T_QUEUE_BACKLOG, &frame);
		result = CNA_E_RANGE;
	}
	enet_rx_release();
	return result;
}

int t_rx_receive(struct cna_linux_ring *ring)
{
	struct linux_slot slot = { .open = false };
	int result = CNA_OK;

	for (uint32_t i = 0U; (i < CNA_BATCH) && (ring->used < ring->count) &&
			      (result == CNA_OK) && has_work();
	     i++) {
		/* guard: receive-waits */
		if (t_queue_is_full(T_QUEUE_TRUSTED) ||
		    (cna_interlock_left() == 0U)) {
			result = CNA_E_AGAIN;
		} else if (!slot.open) {
			result = open_slot(ring, &slot);
		}
		if (result == CNA_OK) {
			result = take_frame(ring, &slot);
		}
	}
	enet_rx_resume();

	if ((result == CNA_OK) || (result == CNA_E_AGAIN)) {
		rx.linux_read_us = cna_port_now_us();
		rx.linux_waits = has_work();
	}
	return result;
}

/*
 * While Linux reads, its frames wait in the NIC's ring, from where they need
 * only one copy. Half the ring is as far as it is trusted.
 */
bool t_rx_is_behind(uint64_t now_us)
{
	bool linux_reads =
		now_us - rx.linux_read_us < cna_settings()->slowest_us;

	return enet_rx_has_more_than(linux_reads ? CNA_RX_SLOTS / 2U : 0U);
}

void t_rx_drop_backlog(void)
{
	cna_count(CNA_COUNT_RX_UNREAD, t_queue_clear(T_QUEUE_BACKLOG));
}

bool t_rx_wakes_linux(void)
{
	bool wakes = rx.linux_waits && !t_queue_is_full(T_QUEUE_TRUSTED);

	rx.linux_waits = rx.linux_waits && !wakes;
	return wakes;
}
