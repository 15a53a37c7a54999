/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "t_firewall.h"
#include "t_mmio.h"
#include "t_queue.h"
#include "t_rx.h"
#include "t_timer.h"

#define OVERHEAD (ENET_RX_PAD + ENET_FCS_SIZE)

static volatile struct enet_desc descs[CNA_RX_SLOTS] ENET_ALIGNED CNA_UNCACHED;
/* The CPU only reads these, so no dirty line can fall on a received frame. */
static uint8_t buffers[CNA_RX_SLOTS][ENET_BUFFER_SIZE] ENET_ALIGNED;
static struct t_queue_slot trusted_slots[CNA_CFG_QUEUE_SLOTS];
static struct t_queue_slot backlog_slots[CNA_BACKLOG_SLOTS];

static void give_to_nic(uint32_t slot)
{
	uint32_t wrap = (slot == CNA_RX_SLOTS - 1U) ? ENET_DESC_WRAP : 0U;

	descs[slot].flags = ENET_FLAG_RX_INT;
	descs[slot].updated = 0U;
	/* Our reads of the buffer, and the fields, come before ownership. */
	cna_port_dma_barrier();
	descs[slot].status = (uint16_t)(ENET_DESC_OWNED | wrap);
}

static void release_frame(struct cna *cna)
{
	give_to_nic(cna->rx.cursor % CNA_RX_SLOTS);
	cna->rx.cursor++;
}

/* The NIC stops at a full ring until it is told to look again. */
static void resume_nic(const struct cna *cna, uint32_t old_cursor)
{
	if (cna->rx.cursor != old_cursor) {
		cna_port_dma_barrier();
		cna_port_reg_write(ENET_RDAR0, ENET_DAR_ACTIVE);
	}
}

void t_rx_init(struct cna *cna)
{
	cna->rx.trusted.slots = trusted_slots;
	cna->rx.trusted.size = CNA_CFG_QUEUE_SLOTS;
	cna->rx.backlog.slots = backlog_slots;
	cna->rx.backlog.size = CNA_BACKLOG_SLOTS;
	/* Zeroing at start-up may have left dirty lines. */
	cna_port_cache_clean(buffers, sizeof(buffers));
}

void t_rx_rewind(struct cna *cna)
{
	for (uint32_t slot = 0U; slot < CNA_RX_SLOTS; slot++) {
		descs[slot].buffer = cna_port_dma_address(buffers[slot]);
		give_to_nic(slot);
	}
	cna->rx.cursor = 0U;
	/* A restart may lose an interrupt that was being coalesced. */
	cna->rx.linux_waits = true;
	cna_port_reg_write(ENET_RDSR0, cna_port_dma_address(descs));
}

bool t_rx_has_more_than(const struct cna *cna, uint32_t frames)
{
	uint32_t slot = (cna->rx.cursor + frames) % CNA_RX_SLOTS;

	return (descs[slot].status & ENET_DESC_OWNED) == 0U;
}

/* Reads the frame at the cursor. False if it arrived damaged. */
static bool open_frame(const struct cna *cna, struct cna_frame *frame)
{
	uint32_t slot = cna->rx.cursor % CNA_RX_SLOTS;
	uint32_t length;

	/* The ownership bit was read before anything that it covers. */
	cna_port_dma_barrier();
	length = descs[slot].length;
	frame->status = descs[slot].status;
	frame->flags = descs[slot].flags;
	if (((frame->status & (ENET_DESC_LAST | ENET_DESC_RX_ERRORS)) !=
	     ENET_DESC_LAST) ||
	    (length < CNA_FRAME_MIN + OVERHEAD) ||
	    (length > CNA_RECEIVE_BUFFER_SIZE)) {
		return false;
	}
	cna_port_cache_invalidate(buffers[slot], length);
	frame->data = &buffers[slot][ENET_RX_PAD];
	frame->length = (uint16_t)(length - OVERHEAD);
	return true;
}

/* Queues the cursor's frame if it is trusted. True if Linux is to get it. */
static bool sort_frame(struct cna *cna, struct cna_frame *frame)
{
	enum t_rx_verdict verdict;

	if (!open_frame(cna, frame)) {
		cna->counters[CNA_COUNT_RX_DAMAGED]++;
		return false;
	}
	verdict =
		t_rx_classify(&cna->setup.trusted, frame->data, frame->length);
	if (verdict != T_RX_LINUX) {
		t_queue_push(&cna->rx.trusted, frame);
		cna->counters[CNA_COUNT_TRUSTED_RX]++;
		cna->counters[CNA_COUNT_TRUSTED_RX_BYTES] += frame->length;
	}
	return verdict != T_RX_TRUSTED;
}

static void keep_for_linux(struct cna *cna, const struct cna_frame *frame)
{
	/* Or it would reach Linux after the release. */
	if (t_firewall_quarantine(cna) != CNA_QUARANTINE_OFF) {
		cna->counters[CNA_COUNT_RX_QUARANTINED]++;
		return;
	}
	if (!cna->mmio.linux_started) {
		cna->counters[CNA_COUNT_RX_UNREAD]++;
		return;
	}
	if (t_queue_is_full(&cna->rx.backlog)) {
		t_queue_pop(&cna->rx.backlog);
		cna->counters[CNA_COUNT_RX_UNREAD]++;
	}
	t_queue_push(&cna->rx.backlog, frame);
}

void t_rx_poll(struct cna *cna)
{
	uint32_t start = cna->rx.cursor;
	struct cna_frame frame;

	while ((cna->rx.cursor - start < CNA_BATCH) &&
	       !t_queue_is_full(&cna->rx.trusted) &&
	       t_rx_has_more_than(cna, 0U)) {
		if (sort_frame(cna, &frame)) {
			keep_for_linux(cna, &frame);
		}
		release_frame(cna);
	}
	resume_nic(cna, start);
}

/* The next of Linux's empty descriptors, read once and checked. */
struct linux_slot {
	bool open;
	struct cna_linux_desc desc;
	struct cna_linux_ptr buffer;
};

static int open_slot(const struct cna *cna, const struct cna_linux_ring *ring,
		     struct linux_slot *slot)
{
	cna_port_linux_read(&slot->desc, cna_linux_desc_at(ring, ring->used),
			    sizeof(slot->desc));
	if ((slot->desc.status & ENET_DESC_OWNED) == 0U) {
		return CNA_E_CHAIN;
	}
	if (!cna_linux_check(cna, (uint64_t)slot->desc.buffer + ENET_RX_PAD,
			     CNA_RECEIVE_BUFFER_SIZE - ENET_RX_PAD,
			     &slot->buffer)) {
		return CNA_E_RANGE;
	}
	slot->open = true;
	return CNA_OK;
}

static void deliver(struct cna *cna, struct cna_linux_ring *ring,
		    struct linux_slot *slot, const struct cna_frame *frame)
{
	struct cna_linux_desc *desc = &slot->desc;

	/* Only now, so that a frame that waited meets the policy in force. */
	if (!t_firewall_passes(cna, CNA_TO_LINUX, frame->data, frame->length)) {
		return;
	}
	desc->length = (uint16_t)(frame->length + OVERHEAD);
	desc->status = (uint16_t)((desc->status & ENET_DESC_WRAP) |
				  (frame->status & ~ENET_DESC_WRAP));
	desc->flags = frame->flags;
	cna_port_linux_write(slot->buffer, frame->data, frame->length);
	cna_port_linux_write(cna_linux_desc_at(ring, ring->used), desc,
			     sizeof(*desc));
	slot->open = false;
	ring->used++;
	cna->timer.linux_frames++;
	cna->counters[CNA_COUNT_LINUX_RX]++;
	cna->counters[CNA_COUNT_LINUX_RX_BYTES] += frame->length;
}

static bool has_work(const struct cna *cna)
{
	return !t_queue_is_empty(&cna->rx.backlog) ||
	       t_rx_has_more_than(cna, 0U);
}

/* Takes the oldest frame: the backlog's came before any in the NIC's ring. */
static void take_frame(struct cna *cna, struct cna_linux_ring *ring,
		       struct linux_slot *slot)
{
	struct cna_frame frame;

	if (t_queue_peek(&cna->rx.backlog, &frame)) {
		deliver(cna, ring, slot, &frame);
		t_queue_pop(&cna->rx.backlog);
		return;
	}
	if (sort_frame(cna, &frame)) {
		deliver(cna, ring, slot, &frame);
	}
	release_frame(cna);
}

int t_rx_receive(struct cna *cna, struct cna_linux_ring *ring)
{
	uint32_t start = cna->rx.cursor;
	struct linux_slot slot = { .open = false };
	int result = CNA_OK;

	for (uint32_t i = 0U;
	     (i < CNA_BATCH) && (ring->used < ring->count) && has_work(cna);
	     i++) {
		if (t_queue_is_full(&cna->rx.trusted) ||
		    !t_timer_linux_may_move(cna)) {
			result = CNA_E_AGAIN;
		} else if (!slot.open) {
			result = open_slot(cna, ring, &slot);
		}
		if (result != CNA_OK) {
			break;
		}
		take_frame(cna, ring, &slot);
	}
	resume_nic(cna, start);

	if ((result == CNA_OK) || (result == CNA_E_AGAIN)) {
		cna->rx.linux_read_us = cna_port_now_us();
		cna->rx.linux_waits = has_work(cna);
	}
	return result;
}

void t_rx_wake_linux(struct cna *cna)
{
	if (cna->rx.linux_waits && !t_queue_is_full(&cna->rx.trusted)) {
		cna->rx.linux_waits = false;
		t_mmio_raise(cna, ENET_EIR_RXF);
	}
}

void t_rx_drop_backlog(struct cna *cna)
{
	struct t_queue *backlog = &cna->rx.backlog;

	cna->counters[CNA_COUNT_RX_UNREAD] += backlog->pushed - backlog->popped;
	backlog->popped = backlog->pushed;
}
