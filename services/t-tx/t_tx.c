/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <cna/enet.h>

#include "cna_counters.h"
#include "cna_interlock.h"
#include "cna_settings.h"
#include "enet_tx.h"
#include "t_firewall.h"
#include "t_tx.h"

#define LINUX	ENET_TX_RING0
#define TRUSTED ENET_TX_RING2

/* How far a world may run ahead of its share. The fuzzer chooses less. */
#ifndef CNA_LEAD_BYTES
#define CNA_LEAD_BYTES (128U * 1024U)
#endif
#define LEAD_MAX	     (CNA_LEAD_BYTES * 100U)
/* A call starts no frame after this many descriptors. */
#define DESCRIPTORS_PER_CALL (3U * CNA_BATCH)

static struct tx {
	uint32_t lead[ENET_TX_RINGS]; /* weighted bytes sent beyond its share */
	uint32_t linux_limit;	      /* Linux may publish up to here (G1) */
	bool has_sent;		      /* since t_tx_is_stalled() last looked */
	bool linux_waits;
} tx;

static enum enet_tx_ring other(enum enet_tx_ring world)
{
	return (world == LINUX) ? TRUSTED : LINUX;
}

/* A few frames at a time are no claim on the link. */
static bool is_busy(enum enet_tx_ring world)
{
	return enet_tx_pending(world) >= CNA_BATCH / 2U;
}

/*
 * A byte weighs the other world's share. A lead builds up only while that world
 * wants the link.
 */
static void charge(enum enet_tx_ring world, uint32_t length)
{
	uint32_t share = cna_settings()->share_percent;
	uint32_t cost = length * ((world == LINUX) ? share : 100U - share);
	uint32_t repaid = cna_min(cost, tx.lead[other(world)]);

	tx.lead[other(world)] -= repaid;
	if (is_busy(other(world))) {
		tx.lead[world] =
			cna_min(tx.lead[world] + cost - repaid, 2U * LEAD_MAX);
	}
}

/* An empty secure ring always takes a frame, so Linux's cannot stall it. */
static bool is_over_share(enum enet_tx_ring world)
{
	/* guard: link-share */
	return (tx.lead[world] >= LEAD_MAX) &&
	       (enet_tx_pending(TRUSTED) != 0U) && is_busy(other(world));
}

bool t_tx_linux_awaits_share(void)
{
	return tx.linux_waits && is_over_share(LINUX);
}

/*
 * G1. Linux may publish a window past the frames that surely left before the
 * first trusted frame in line became the first. If that changed since the last
 * look, it did so at an unknown time, so only the last look's count is sure.
 */
void t_tx_reap(void)
{
	uint32_t sure = enet_tx_done(LINUX);
	bool linux_advanced = enet_tx_reap(LINUX);
	bool advanced = enet_tx_reap(TRUSTED);

	/* guard: window */
	if (enet_tx_pending(TRUSTED) == 0U) {
		tx.linux_limit = enet_tx_done(LINUX) + CNA_TX_WINDOW;
	} else if (advanced) {
		tx.linux_limit = sure + CNA_TX_WINDOW;
	}
	tx.has_sent = tx.has_sent || linux_advanced || advanced;
}

bool t_tx_is_stalled(void)
{
	bool has_sent = tx.has_sent;

	tx.has_sent = false;
	return !has_sent &&
	       (enet_tx_pending(LINUX) + enet_tx_pending(TRUSTED) != 0U);
}

void t_tx_kick(void)
{
	enet_tx_kick(TRUSTED);
	enet_tx_kick(LINUX);
}

bool t_tx_send_trusted(const void *frame, uint16_t length)
{
	/* guard: trusted-ring-full */
	if ((enet_tx_pending(TRUSTED) == CNA_TX_SLOTS) ||
	    is_over_share(TRUSTED)) {
		return false;
	}
	cna_port_copy(enet_tx_next_buffer(TRUSTED), frame, length);
	enet_tx_publish(TRUSTED, length, 0U);
	charge(TRUSTED, length);
	cna_count(CNA_COUNT_TRUSTED_TX, 1U);
	cna_count(CNA_COUNT_TRUSTED_TX_BYTES, length);
	return true;
}

/* The window is smaller than the ring, so this also finds a free slot. */
static bool linux_has_room(void)
{
	return (enet_tx_done(LINUX) + enet_tx_pending(LINUX) !=
		tx.linux_limit) &&
	       !is_over_share(LINUX);
}

/* Joins one frame's pieces. Only a whole frame uses up its descriptors. */
static int gather(struct cna_linux_ring *ring, uint8_t *frame,
		  struct cna_linux_desc *whole)
{
	uint32_t pieces = cna_min(ring->count - ring->used, CNA_CHAIN_MAX);
	uint32_t length = 0U;

	for (uint32_t i = 0U; i < pieces; i++) {
		struct cna_linux_desc desc;
		int result = cna_linux_read_desc(ring, ring->used + i, &desc);

		if (result != CNA_OK) {
			return result;
		}
		/* guard: frame-fits */
		if (desc.length > CNA_FRAME_MAX - length) {
			return CNA_E_LENGTH;
		}
		/* guard: failed-read-refused */
		if (!cna_linux_read(&frame[length], desc.buffer, desc.length)) {
			return CNA_E_RANGE;
		}
		length += desc.length;

		/* guard: whole-frames */
		if ((desc.status & ENET_DESC_LAST) != 0U) {
			if (length < CNA_FRAME_MIN) {
				return CNA_E_LENGTH;
			}
			whole->length = (uint16_t)length;
			whole->flags = desc.flags & ENET_FLAG_TX_CHECKSUMS;
			ring->used += i + 1U;
			return CNA_OK;
		}
	}
	return CNA_E_CHAIN;
}

/* Counts the frame, whatever becomes of it. */
static bool may_leave(const uint8_t *frame, size_t length)
{
	enum t_tx_verdict verdict = t_tx_filter(cna_settings(), frame, length);

	/* guard: filter-verdict */
	if (verdict != T_TX_PASS) {
		cna_count((enum cna_counter)verdict, 1U);
		return false;
	}
	if (!t_firewall_passes(CNA_FROM_LINUX, frame, length)) {
		return false;
	}
	cna_count(CNA_COUNT_LINUX_TX, 1U);
	cna_count(CNA_COUNT_LINUX_TX_BYTES, length);
	return true;
}

static int transmit_frame(struct cna_linux_ring *ring)
{
	uint8_t *frame = enet_tx_next_buffer(LINUX);
	struct cna_linux_desc whole = { 0 };
	int result;

	if (!linux_has_room() || (cna_interlock_left() == 0U)) {
		tx.linux_waits = true;
		return CNA_E_AGAIN;
	}
	result = gather(ring, frame, &whole);
	if (result != CNA_OK) {
		return result;
	}

	tx.linux_waits = false;
	if (may_leave(frame, whole.length)) {
		enet_tx_publish(LINUX, whole.length, whole.flags);
		charge(LINUX, whole.length);
		/* guard: transmit-counts */
		cna_interlock_spend();
	} else {
		ring->dropped = true;
	}
	return CNA_OK;
}

int t_tx_transmit(struct cna_linux_ring *ring)
{
	uint32_t last_start = cna_min(ring->count, DESCRIPTORS_PER_CALL);
	int result = CNA_OK;

	t_tx_reap();
	for (uint32_t i = 0U;
	     /* guard: transmit-batch */
	     (i < CNA_BATCH) && (ring->used < last_start) && (result == CNA_OK);
	     i++) {
		result = transmit_frame(ring);
	}
	enet_tx_kick(LINUX);
	return result;
}

bool t_tx_wakes_linux(void)
{
	bool wakes = tx.linux_waits && linux_has_room();

	tx.linux_waits = tx.linux_waits && !wakes;
	return wakes;
}
