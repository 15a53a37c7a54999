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

/* Linux's frames may take this much of the NIC's ring. */
#define HALF_RING      (CNA_RX_SLOTS / 2U)
#define POLL_BYTES_MAX (CNA_BATCH * ENET_BUFFER_SIZE)
/* Each flood that meets a slow tick costs frames, so a pause is no end. */
#define FLOOD_HOLD_US  1000000U

static struct rx {
	uint64_t linux_read_us;
	uint64_t polled_us;
	uint64_t flooded_until_us;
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
	verdict = t_rx_classify(cna_settings(), frame->data, frame->length);
	if (verdict != T_RX_LINUX) {
		t_queue_push(T_QUEUE_TRUSTED, frame);
		cna_count(CNA_COUNT_TRUSTED_RX, 1U);
		cna_count(CNA_COUNT_TRUSTED_RX_BYTES, frame->length);
	}
	/* guard: trusted-hidden */
	return verdict != T_RX_TRUSTED;
}

static void keep_for_linux(const struct enet_frame *frame, bool linux_started,
			   bool crowded)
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
	/* guard: shed-uncopied */
	if (crowded && t_queue_is_full(T_QUEUE_BACKLOG)) {
		cna_count(CNA_COUNT_RX_SHED, 1U);
		return;
	}
	/* guard: backlog-drops-oldest */
	if (t_queue_is_full(T_QUEUE_BACKLOG)) {
		t_queue_pop(T_QUEUE_BACKLOG);
		cna_count(CNA_COUNT_RX_UNREAD, 1U);
	}
	t_queue_push(T_QUEUE_BACKLOG, frame);
}

static void expect_more(uint32_t for_us)
{
	rx.flooded_until_us =
		cna_max64(rx.flooded_until_us, cna_port_now_us() + for_us);
}

static bool is_plainly_linuxs(const uint8_t *head)
{
	return t_rx_is_plainly_linuxs(&cna_settings()->trusted, head);
}

/* As keep_for_linux() would, but takes less of the core from Linux. */
static uint32_t shed_plain_frames(uint32_t most)
{
	uint32_t shed = 0U;

	if (t_queue_is_full(T_QUEUE_BACKLOG) && !t_firewall_is_cut_off()) {
		shed = enet_rx_skip(most, HALF_RING, is_plainly_linuxs);
		cna_count(CNA_COUNT_RX_SHED, shed);
	}
	return shed;
}

/* Takes `batch` frames, and then goes on while the ring is over half full. */
static void sort_frames(bool linux_started, uint32_t batch)
{
	struct enet_frame frame = { .length = 0U };
	uint32_t bytes = 0U;
	uint32_t taken = 0U;

	if (t_rx_is_crowded()) {
		expect_more(cna_settings()->slowest_us);
	}
	while ((taken < HALF_RING) &&
	       /* guard: poll-bytes */ (bytes < POLL_BYTES_MAX) &&
	       !t_queue_is_full(T_QUEUE_TRUSTED) && enet_rx_has_more_than(0U)) {
		/* guard: ring-kept-half-empty */
		bool crowded = t_rx_is_crowded();
		uint32_t shed =
			crowded ? shed_plain_frames(HALF_RING - taken) : 0U;

		if (shed != 0U) {
			taken += shed;
			continue;
		}
		/* guard: poll-batch */
		if (!crowded && (taken >= batch)) {
			break;
		}
		if (sort_frame(&frame)) {
			keep_for_linux(&frame, linux_started, crowded);
		}
		taken++;
		bytes += frame.length;
		enet_rx_release();
	}
	enet_rx_resume();
	/* Only small frames come so fast. */
	/* guard: flood-remembered */
	if (taken > 2U * CNA_BATCH) {
		expect_more(FLOOD_HOLD_US);
	}
}

void t_rx_poll(bool linux_started)
{
	rx.polled_us = cna_port_now_us();
	sort_frames(linux_started, CNA_BATCH);
}

void t_rx_make_room(bool linux_started)
{
	sort_frames(linux_started, 0U);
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

bool t_rx_is_crowded(void)
{
	return enet_rx_has_more_than(HALF_RING);
}

bool t_rx_is_flooded(uint64_t now_us)
{
	return now_us < rx.flooded_until_us;
}

static bool is_recent(uint64_t then_us, uint64_t now_us)
{
	return now_us - then_us < cna_settings()->slowest_us;
}

/*
 * While Linux reads, its frames wait in the NIC's ring, from where they need
 * only one copy. Half the ring is as far as it is trusted.
 */
bool t_rx_is_behind(uint64_t now_us)
{
	return t_rx_is_flooded(now_us) ||
	       enet_rx_has_more_than(
		       is_recent(rx.linux_read_us, now_us) ? HALF_RING : 0U);
}

/* A batch at each tick of a flood would leave Linux only its backlog. */
bool t_rx_poll_can_wait(uint64_t now_us)
{
	/* guard: flood-spares-linux */
	return t_rx_is_flooded(now_us) && is_recent(rx.linux_read_us, now_us) &&
	       is_recent(rx.polled_us, now_us);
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
