/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "t_firewall.h"
#include "t_mmio.h"
#include "t_timer.h"
#include "t_tx.h"

/* How far a world may run ahead of its share. The fuzzer chooses less. */
#ifndef CNA_LEAD_BYTES
#define CNA_LEAD_BYTES (128U * 1024U)
#endif
#define LEAD_MAX	     (CNA_LEAD_BYTES * 100U)
/* A call starts no frame after this many descriptors. */
#define DESCRIPTORS_PER_CALL (3U * CNA_BATCH)
#define ERR007885_READS	     4U

static const struct {
	uint32_t tdsr;
	uint32_t tdar;
	uint32_t flags;
	uint32_t weight; /* the other world's share */
} worlds[T_TX_WORLDS] = {
	[T_TX_LINUX] = { ENET_TDSR0, ENET_TDAR0, ENET_FLAG_TX_INT,
			 CNA_CFG_TRUSTED_SHARE },
	[T_TX_TRUSTED] = { ENET_TDSR2, ENET_TDAR2, ENET_FLAG_TX_CLASS(2U),
			   100U - CNA_CFG_TRUSTED_SHARE },
};

static volatile struct enet_desc descs[T_TX_WORLDS]
				      [CNA_TX_SLOTS] ENET_ALIGNED CNA_UNCACHED;
static uint8_t buffers[T_TX_WORLDS][CNA_TX_SLOTS]
		      [ENET_BUFFER_SIZE] ENET_ALIGNED;

static enum t_tx_world other(enum t_tx_world world)
{
	return (world == T_TX_LINUX) ? T_TX_TRUSTED : T_TX_LINUX;
}

static bool is_idle(const struct cna *cna, enum t_tx_world world)
{
	return cna->tx.ring[world].done == cna->tx.ring[world].published;
}

static uint8_t *next_buffer(const struct cna *cna, enum t_tx_world world)
{
	return buffers[world][cna->tx.ring[world].published % CNA_TX_SLOTS];
}

static uint16_t wrap_bit(uint32_t index)
{
	return (index == CNA_TX_SLOTS - 1U) ? ENET_DESC_WRAP : 0U;
}

/* A frame keeps its buffer across a restart, but not its descriptor. */
static void give_to_nic(const struct cna *cna, enum t_tx_world world,
			uint32_t frame)
{
	const struct t_tx_ring *ring = &cna->tx.ring[world];
	uint32_t index = (frame - ring->origin) % CNA_TX_SLOTS;
	uint32_t slot = frame % CNA_TX_SLOTS;
	volatile struct enet_desc *desc = &descs[world][index];

	desc->length = ring->length[slot];
	desc->buffer = cna_port_dma_address(buffers[world][slot]);
	desc->flags = ring->flags[slot];
	desc->updated = 0U;
	/* The fields come before ownership. */
	cna_port_dma_barrier();
	desc->status = (uint16_t)(ENET_DESC_OWNED | ENET_DESC_LAST |
				  ENET_DESC_TX_CRC | wrap_bit(index));
}

/* A few frames at a time are no claim on the link. */
static bool is_busy(const struct cna *cna, enum t_tx_world world)
{
	const struct t_tx_ring *ring = &cna->tx.ring[world];

	return ring->published - ring->done >= CNA_BATCH / 2U;
}

/* A lead builds up only while the other world wants the link. */
static void charge(struct cna *cna, enum t_tx_world world, uint32_t length)
{
	struct t_tx_ring *own = &cna->tx.ring[world];
	struct t_tx_ring *rival = &cna->tx.ring[other(world)];
	uint32_t cost = length * worlds[world].weight;
	uint32_t repaid = cna_min(cost, rival->lead);

	rival->lead -= repaid;
	if (is_busy(cna, other(world))) {
		own->lead = cna_min(own->lead + cost - repaid, 2U * LEAD_MAX);
	}
}

/* An empty secure ring always takes a frame, so Linux's cannot stall it. */
static bool is_over_share(const struct cna *cna, enum t_tx_world world)
{
	return (cna->tx.ring[world].lead >= LEAD_MAX) &&
	       !is_idle(cna, T_TX_TRUSTED) && is_busy(cna, other(world));
}

bool t_tx_linux_awaits_share(const struct cna *cna)
{
	return cna->tx.linux_waits && is_over_share(cna, T_TX_LINUX);
}

/* Sends the frame that is in next_buffer(). */
static void publish(struct cna *cna, enum t_tx_world world, uint16_t length,
		    uint32_t flags)
{
	struct t_tx_ring *ring = &cna->tx.ring[world];
	uint32_t slot = ring->published % CNA_TX_SLOTS;

	ring->length[slot] = length;
	ring->flags[slot] = worlds[world].flags | flags;
	cna_port_cache_clean(buffers[world][slot], length);
	give_to_nic(cna, world, ring->published);
	ring->published++;
	charge(cna, world, length);
}

/* True if a frame has left since the last look. */
static bool reap_ring(struct cna *cna, enum t_tx_world world)
{
	struct t_tx_ring *ring = &cna->tx.ring[world];
	uint32_t before = ring->done;

	while (ring->done != ring->published) {
		uint32_t index = (ring->done - ring->origin) % CNA_TX_SLOTS;

		if ((descs[world][index].status & ENET_DESC_OWNED) != 0U) {
			break;
		}
		ring->done++;
	}
	if (ring->done == before) {
		return false;
	}
	cna->tx.has_sent = true;
	/* The ownership bits are read before the buffers are used again. */
	cna_port_dma_barrier();
	return true;
}

/*
 * G1. Linux may publish a window past the frames that surely left before the
 * first trusted frame in line became the first. If that changed since the last
 * look, it did so at an unknown time, so only the last look's count is sure.
 */
void t_tx_reap(struct cna *cna)
{
	uint32_t sure = cna->tx.ring[T_TX_LINUX].done;
	bool advanced;

	(void)reap_ring(cna, T_TX_LINUX);
	advanced = reap_ring(cna, T_TX_TRUSTED);
	if (is_idle(cna, T_TX_TRUSTED)) {
		cna->tx.linux_limit =
			cna->tx.ring[T_TX_LINUX].done + CNA_TX_WINDOW;
	} else if (advanced) {
		cna->tx.linux_limit = sure + CNA_TX_WINDOW;
	}
}

bool t_tx_is_stalled(struct cna *cna)
{
	bool has_sent = cna->tx.has_sent;

	cna->tx.has_sent = false;
	return !has_sent &&
	       !(is_idle(cna, T_TX_LINUX) && is_idle(cna, T_TX_TRUSTED));
}

/*
 * ERR007885: a write that races the NIC's clearing of TDAR hangs every ring, so
 * write only once it has been seen clear. A kick missed that way is made good
 * by the next tick.
 */
static void kick_ring(const struct cna *cna, enum t_tx_world world)
{
	if (is_idle(cna, world)) {
		return;
	}
	cna_port_dma_barrier();
	for (uint32_t i = 0U; i < ERR007885_READS; i++) {
		if ((cna_port_reg_read(worlds[world].tdar) & ENET_DAR_ACTIVE) ==
		    0U) {
			cna_port_reg_write(worlds[world].tdar, ENET_DAR_ACTIVE);
			return;
		}
	}
}

void t_tx_kick(const struct cna *cna)
{
	kick_ring(cna, T_TX_TRUSTED);
	kick_ring(cna, T_TX_LINUX);
}

void t_tx_init(struct cna *cna)
{
	for (uint32_t i = 0U; i < CNA_TX_SLOTS; i++) {
		descs[T_TX_LINUX][i].protocol = 0U;
		descs[T_TX_TRUSTED][i].protocol = 0U;
	}
	cna->tx.linux_limit = CNA_TX_WINDOW;
}

static void rewind_ring(struct cna *cna, enum t_tx_world world)
{
	struct t_tx_ring *ring = &cna->tx.ring[world];

	ring->origin = ring->done;
	for (uint32_t i = 0U; i < CNA_TX_SLOTS; i++) {
		if (i < ring->published - ring->done) {
			give_to_nic(cna, world, ring->done + i);
		} else {
			descs[world][i].status = wrap_bit(i);
		}
	}
	cna_port_reg_write(worlds[world].tdsr,
			   cna_port_dma_address(descs[world]));
}

void t_tx_rewind(struct cna *cna)
{
	t_tx_reap(cna);
	rewind_ring(cna, T_TX_LINUX);
	rewind_ring(cna, T_TX_TRUSTED);
	/* A restart may lose an interrupt that was being coalesced. */
	cna->tx.linux_waits = true;
}

bool t_tx_send_trusted(struct cna *cna, const void *frame, uint16_t length)
{
	const struct t_tx_ring *ring = &cna->tx.ring[T_TX_TRUSTED];

	if ((ring->published - ring->done == CNA_TX_SLOTS) ||
	    is_over_share(cna, T_TX_TRUSTED)) {
		return false;
	}
	cna_port_copy(next_buffer(cna, T_TX_TRUSTED), frame, length);
	publish(cna, T_TX_TRUSTED, length, 0U);
	cna->counters[CNA_COUNT_TRUSTED_TX]++;
	cna->counters[CNA_COUNT_TRUSTED_TX_BYTES] += length;
	return true;
}

/* The window is smaller than the ring, so this also finds a free slot. */
static bool linux_has_room(const struct cna *cna)
{
	return (cna->tx.ring[T_TX_LINUX].published != cna->tx.linux_limit) &&
	       !is_over_share(cna, T_TX_LINUX);
}

/* Joins one frame's pieces. Only a whole frame uses up its descriptors. */
static int gather(const struct cna *cna, struct cna_linux_ring *ring,
		  uint8_t *frame, struct cna_linux_desc *whole)
{
	uint32_t pieces = cna_min(ring->count - ring->used, CNA_CHAIN_MAX);
	uint32_t length = 0U;

	for (uint32_t i = 0U; i < pieces; i++) {
		struct cna_linux_desc desc;
		struct cna_linux_ptr piece;

		cna_port_linux_read(&desc,
				    cna_linux_desc_at(ring, ring->used + i),
				    sizeof(desc));
		if ((desc.status & ENET_DESC_OWNED) == 0U) {
			break;
		}
		if (desc.length > CNA_FRAME_MAX - length) {
			return CNA_E_LENGTH;
		}
		if (!cna_linux_check(cna, desc.buffer, desc.length, &piece)) {
			return CNA_E_RANGE;
		}
		cna_port_linux_read(&frame[length], piece, desc.length);
		length += desc.length;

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
static bool may_leave(struct cna *cna, const uint8_t *frame, size_t length)
{
	enum t_tx_verdict verdict = t_tx_filter(&cna->setup, frame, length);

	if (verdict != T_TX_PASS) {
		cna->counters[verdict]++;
		return false;
	}
	if (!t_firewall_passes(cna, CNA_FROM_LINUX, frame, length)) {
		return false;
	}
	cna->counters[CNA_COUNT_LINUX_TX]++;
	cna->counters[CNA_COUNT_LINUX_TX_BYTES] += length;
	return true;
}

static int transmit_frame(struct cna *cna, struct cna_linux_ring *ring)
{
	uint8_t *frame = next_buffer(cna, T_TX_LINUX);
	struct cna_linux_desc whole;
	int result;

	if (!linux_has_room(cna) || !t_timer_linux_may_move(cna)) {
		cna->tx.linux_waits = true;
		return CNA_E_AGAIN;
	}
	result = gather(cna, ring, frame, &whole);
	if (result != CNA_OK) {
		return result;
	}

	cna->tx.linux_waits = false;
	if (may_leave(cna, frame, whole.length)) {
		publish(cna, T_TX_LINUX, whole.length, whole.flags);
		cna->timer.linux_frames++;
	} else {
		/* The NIC will not report a frame that it never saw. */
		t_mmio_raise(cna, ENET_EIR_TXF);
	}
	return CNA_OK;
}

int t_tx_transmit(struct cna *cna, struct cna_linux_ring *ring)
{
	uint32_t last_start = cna_min(ring->count, DESCRIPTORS_PER_CALL);
	int result = CNA_OK;

	t_tx_reap(cna);
	for (uint32_t i = 0U;
	     (i < CNA_BATCH) && (ring->used < last_start) && (result == CNA_OK);
	     i++) {
		result = transmit_frame(cna, ring);
	}
	kick_ring(cna, T_TX_LINUX);
	return result;
}

void t_tx_wake_linux(struct cna *cna)
{
	if (cna->tx.linux_waits && linux_has_room(cna)) {
		cna->tx.linux_waits = false;
		t_mmio_raise(cna, ENET_EIR_TXF);
	}
}
