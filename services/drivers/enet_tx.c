/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <cna/enet.h>

#include "cna_limits.h"
#include "enet_tx.h"

#define ERR007885_READS 4U

static const struct {
	uint32_t tdsr;
	uint32_t tdar;
	uint32_t flags;
} hardware[ENET_TX_RINGS] = {
	[ENET_TX_RING0] = { ENET_TDSR0, ENET_TDAR0, ENET_FLAG_TX_INT },
	[ENET_TX_RING2] = { ENET_TDSR2, ENET_TDAR2, ENET_FLAG_TX_CLASS(2U) },
};

static volatile struct enet_desc descs[ENET_TX_RINGS]
				      [CNA_TX_SLOTS] ENET_ALIGNED CNA_UNCACHED;
static uint8_t buffers[ENET_TX_RINGS][CNA_TX_SLOTS]
		      [ENET_BUFFER_SIZE] ENET_ALIGNED;

static struct ring {
	uint32_t published;
	uint32_t done;
	uint32_t origin; /* the frame that the first descriptor was given */
	uint16_t length[CNA_TX_SLOTS];
	uint32_t flags[CNA_TX_SLOTS];
} rings[ENET_TX_RINGS];

static uint16_t wrap_bit(uint32_t index)
{
	return (index == CNA_TX_SLOTS - 1U) ? ENET_DESC_WRAP : 0U;
}

/* A frame keeps its buffer across a restart, but not its descriptor. */
static void give_to_nic(enum enet_tx_ring which, uint32_t frame)
{
	const struct ring *ring = &rings[which];
	uint32_t index = (frame - ring->origin) % CNA_TX_SLOTS;
	uint32_t slot = frame % CNA_TX_SLOTS;
	volatile struct enet_desc *desc = &descs[which][index];

	desc->length = ring->length[slot];
	desc->buffer = cna_port_dma_address(buffers[which][slot]);
	desc->flags = ring->flags[slot];
	desc->updated = 0U;
	/* The fields come before ownership. */
	cna_port_dma_barrier();
	desc->status = (uint16_t)(ENET_DESC_OWNED | ENET_DESC_LAST |
				  ENET_DESC_TX_CRC | wrap_bit(index));
}

void enet_tx_rewind(void)
{
	for (uint32_t which = 0U; which < ENET_TX_RINGS; which++) {
		/* guard: restart-keeps-order */
		rings[which].origin = rings[which].done;
		for (uint32_t i = 0U; i < CNA_TX_SLOTS; i++) {
			descs[which][i].protocol = 0U;
			if (i < enet_tx_pending(which)) {
				give_to_nic(which, rings[which].done + i);
			} else {
				descs[which][i].status = wrap_bit(i);
			}
		}
		cna_port_reg_write(hardware[which].tdsr,
				   cna_port_dma_address(descs[which]));
	}
}

uint8_t *enet_tx_next_buffer(enum enet_tx_ring which)
{
	return buffers[which][rings[which].published % CNA_TX_SLOTS];
}

void enet_tx_publish(enum enet_tx_ring which, uint16_t length, uint32_t flags)
{
	struct ring *ring = &rings[which];
	uint32_t slot = ring->published % CNA_TX_SLOTS;

	ring->length[slot] = length;
	ring->flags[slot] = hardware[which].flags | flags;
	cna_port_cache_clean(buffers[which][slot], length);
	give_to_nic(which, ring->published);
	ring->published++;
}

/*
 * ERR007885: a write that races the NIC's clearing of TDAR hangs every ring, so
 * write only once it has been seen clear. A kick missed that way is made good
 * by the next tick.
 */
void enet_tx_kick(enum enet_tx_ring which)
{
	uint32_t tdar = hardware[which].tdar;

	if (enet_tx_pending(which) == 0U) {
		return;
	}
	cna_port_dma_barrier();
	for (uint32_t i = 0U; i < ERR007885_READS; i++) {
		if ((cna_port_reg_read(tdar) & ENET_DAR_ACTIVE) == 0U) {
			cna_port_reg_write(tdar, ENET_DAR_ACTIVE);
			return;
		}
	}
}

bool enet_tx_reap(enum enet_tx_ring which)
{
	struct ring *ring = &rings[which];
	uint32_t before = ring->done;

	while (ring->done != ring->published) {
		uint32_t index = (ring->done - ring->origin) % CNA_TX_SLOTS;

		if ((descs[which][index].status & ENET_DESC_OWNED) != 0U) {
			break;
		}
		ring->done++;
	}
	if (ring->done == before) {
		return false;
	}
	/* The ownership bits are read before the buffers are used again. */
	cna_port_dma_barrier();
	return true;
}

uint32_t enet_tx_done(enum enet_tx_ring which)
{
	return rings[which].done;
}

uint32_t enet_tx_pending(enum enet_tx_ring which)
{
	return rings[which].published - rings[which].done;
}
