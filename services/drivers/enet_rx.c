/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <cna/port.h>
#include <cna/smc.h>

#include "cna_limits.h"
#include "enet_rx.h"

static volatile struct enet_desc descs[CNA_RX_SLOTS] ENET_ALIGNED CNA_UNCACHED;
/* The CPU only reads these, so no dirty line can fall on a received frame. */
static uint8_t buffers[CNA_RX_SLOTS][ENET_BUFFER_SIZE] ENET_ALIGNED;

static struct {
	uint32_t cursor;
	uint32_t resumed_at;
} ring;

static void give_to_nic(uint32_t slot)
{
	uint32_t wrap = (slot == CNA_RX_SLOTS - 1U) ? ENET_DESC_WRAP : 0U;

	descs[slot].flags = ENET_FLAG_RX_INT;
	descs[slot].updated = 0U;
	/* Our reads of the buffer, and the fields, come before ownership. */
	cna_port_dma_barrier();
	descs[slot].status = (uint16_t)(ENET_DESC_OWNED | wrap);
}

void enet_rx_init(void)
{
	/* Zeroing at start-up may have left dirty lines. */
	cna_port_cache_clean(buffers, sizeof(buffers));
}

void enet_rx_rewind(void)
{
	for (uint32_t slot = 0U; slot < CNA_RX_SLOTS; slot++) {
		descs[slot].buffer = cna_port_dma_address(buffers[slot]);
		give_to_nic(slot);
	}
	ring.cursor = 0U;
	ring.resumed_at = 0U;
	cna_port_reg_write(ENET_RDSR0, cna_port_dma_address(descs));
}

static bool is_filled(uint32_t nth)
{
	return (descs[nth % CNA_RX_SLOTS].status & ENET_DESC_OWNED) == 0U;
}

bool enet_rx_has_more_than(uint32_t frames)
{
	return is_filled(ring.cursor + frames);
}

static bool is_whole(uint32_t status, uint32_t length)
{
	return ((status & (ENET_DESC_OWNED | ENET_DESC_LAST |
			   ENET_DESC_RX_ERRORS)) == ENET_DESC_LAST) &&
	       (length >= CNA_FRAME_MIN + ENET_RX_OVERHEAD) &&
	       (length <= CNA_RECEIVE_BUFFER_SIZE);
}

bool enet_rx_open(struct enet_frame *frame)
{
	uint32_t slot = ring.cursor % CNA_RX_SLOTS;
	uint32_t length;

	/* The ownership bit was read before anything that it covers. */
	cna_port_dma_barrier();
	length = descs[slot].length;
	frame->status = descs[slot].status;
	frame->flags = descs[slot].flags;
	if (!is_whole(frame->status, length)) {
		return false;
	}
	cna_port_cache_invalidate(buffers[slot], length);
	frame->data = &buffers[slot][ENET_RX_PAD];
	frame->length = (uint16_t)(length - ENET_RX_OVERHEAD);
	return true;
}

void enet_rx_release(void)
{
	give_to_nic(ring.cursor % CNA_RX_SLOTS);
	ring.cursor++;
}

uint32_t enet_rx_skip(uint32_t most, uint32_t leave,
		      bool (*is_unwanted)(const uint8_t *head))
{
	uint32_t cursor = ring.cursor;
	uint32_t skipped;

	for (skipped = 0U; skipped < most; skipped++) {
		uint32_t slot = (cursor + skipped) % CNA_RX_SLOTS;

		if (!is_filled(slot + leave)) {
			break;
		}
		/* The NIC fills the ring in order. */
		cna_port_dma_barrier();
		if (!is_whole(descs[slot].status, descs[slot].length)) {
			break;
		}
		cna_port_cache_invalidate(buffers[slot],
					  ENET_RX_PAD + ENET_RX_HEAD);
		if (!is_unwanted(&buffers[slot][ENET_RX_PAD])) {
			break;
		}
		give_to_nic(slot);
	}
	ring.cursor = cursor + skipped;
	return skipped;
}

/* The NIC stops at a full ring until it is told to look again. */
void enet_rx_resume(void)
{
	if (ring.cursor != ring.resumed_at) {
		ring.resumed_at = ring.cursor;
		cna_port_dma_barrier();
		cna_port_reg_write(ENET_RDAR0, ENET_DAR_ACTIVE);
	}
}
