/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The NIC's transmit side, with any arbitration, and T-TX's invariant (G1). */

#include "model.h"

bool tx_acts_at_every_look;

static void look(void)
{
	if (tx_acts_at_every_look) {
		tx_act();
	}
}

/* T-TX cannot see what the receive side does, so that can wait. */
#define cna_port_dma_barrier tx_act
#pragma push_macro("ENET_DESC_OWNED")
#undef ENET_DESC_OWNED
#define ENET_DESC_OWNED (look(), 0x8000U)
/* NOLINTBEGIN(bugprone-suspicious-include): for their state */
#include "enet_tx.c"
#pragma pop_macro("ENET_DESC_OWNED")
#include "t_tx.c"
/* NOLINTEND(bugprone-suspicious-include) */

_Static_assert(ENET_DESC_OWNED == 0x8000U, "the bit that look() stands by");

#include "unchecked.h"

#define SLOTS CNA_TX_SLOTS

/* What stands in for a buffer's bytes. */
struct contents {
	uint16_t length; /* written without a gap from the buffer's start */
	bool approved;	 /* by filter and firewall, or the service's */
	bool cleaned;
};

struct nic_ring {
	uint8_t position;    /* the descriptor that the NIC reads next */
	uint8_t next_buffer; /* buffers must leave in turn */
	struct contents contents[SLOTS];
};

static struct nic_ring nic[ENET_TX_RINGS];
/* Linux's frames sent since the first trusted frame in line became so. */
static uint8_t overtakes;

uint32_t tx_overtakes(void)
{
	return overtakes;
}

bool tx_owns(const void *memory)
{
	return SAME_OBJECT(memory, buffers);
}

/* Uncached memory need not start as zeros. */
void tx_power_on(void)
{
	HAVOC(descs);
}

#ifdef NEAR_WRAP
/* The eight values on each side of the wrap. */
static uint32_t near_wrap(void)
{
	return MOD(nondet_u32(), 8U) | (nondet_flag() ? ~7U : 0U);
}
#endif

void tx_state(enum visit visit)
{
	STATE(visit, rings);
	STATE(visit, tx);
	STATE_APART(descs);
	STATE_APART(buffers);
}

void tx_summarise(struct summary *summary)
{
	for (uint32_t world = 0U; world < ENET_TX_RINGS; world++) {
		summary->tx[world].in = rings[world].published;
		summary->tx[world].out = rings[world].done;
	}
	summary->linux_limit = tx.linux_limit;
}

void tx_havoc(void)
{
#ifdef NEAR_WRAP
	for (uint32_t world = 0U; world < ENET_TX_RINGS; world++) {
		rings[world].published = near_wrap();
		rings[world].done = near_wrap();
		rings[world].origin = near_wrap();
	}
	tx.linux_limit = near_wrap();
#endif
	HAVOC(descs);
	HAVOC(nic);
	overtakes = nondet_u8();
}

static bool is_ready(enum enet_tx_ring world, uint32_t index)
{
	return (descs[world][index].status & ENET_DESC_OWNED) != 0U;
}

static uint8_t ready_frames(enum enet_tx_ring world)
{
	uint8_t count = 0U;

	for (uint32_t i = 0U; i < SLOTS; i++) {
		count += is_ready(world, i) ? 1U : 0U;
	}
	return count;
}

/* How many descriptors the NIC reads before this one. */
static uint8_t place_in_line(enum enet_tx_ring world, uint32_t index)
{
	return MOD(index - nic[world].position, SLOTS);
}

/* This holds whenever the NIC could look, in the middle of an entry too. */
static void descriptor_invariant(enum role role, enum enet_tx_ring world,
				 uint32_t index)
{
	struct enet_desc desc = descs[world][index];
	uint32_t slot = MOD(
		nic[world].next_buffer + place_in_line(world, index), SLOTS);
	struct contents contents = nic[world].contents[slot];
	bool ready = is_ready(world, index);

	INVARIANT(role,
		  ((desc.status & ENET_DESC_WRAP) != 0U) ==
			  (index == SLOTS - 1U),
		  "G5: a transmit ring wraps at its end");
	INVARIANT(role,
		  IMPLIES(ready,
			  desc.buffer == bus_address(buffers[world][slot])),
		  "G5: the NIC reads its ring's secure buffers, in turn");
	INVARIANT(
		role,
		IMPLIES(ready, (desc.length >= CNA_FRAME_MIN) &&
				       (desc.length <= CNA_FRAME_MAX) &&
				       ((desc.status & ENET_DESC_LAST) != 0U)),
		"G5: a ready descriptor is one whole frame");
	INVARIANT(role,
		  IMPLIES(ready, (desc.length == contents.length) &&
					 contents.approved && contents.cleaned),
		  "G4: the NIC sends exactly the bytes that were approved");
}

static void descriptors_invariant(enum role role)
{
	for (uint32_t i = 0U; i < SLOTS; i++) {
		descriptor_invariant(role, LINUX, i);
		descriptor_invariant(role, TRUSTED, i);
	}
}

static void ring_invariant(enum role role, enum enet_tx_ring world)
{
	const struct ring *ring = &rings[world];
	const struct nic_ring *seen = &nic[world];
	uint8_t ready = ready_frames(world);
	uint32_t sent = ring->published - ready;

	INVARIANT(role,
		  (ring->published - ring->done <= SLOTS) &&
			  (ready <= ring->published - ring->done),
		  "only frames that have left are counted as done");
	INVARIANT(role,
		  (seen->next_buffer == MOD(sent, SLOTS)) &&
			  (seen->position == MOD(sent - ring->origin, SLOTS)),
		  "no published frame is lost, repeated or out of order");

	for (uint32_t i = 0U; i < SLOTS; i++) {
		bool unsent = MOD(i - seen->next_buffer, SLOTS) < ready;

		INVARIANT(role,
			  is_ready(world, i) ==
				  (place_in_line(world, i) < ready),
			  "ready descriptors follow the NIC without a gap");
		INVARIANT(role,
			  IMPLIES(unsent,
				  ring->length[i] == seen->contents[i].length),
			  "an unsent frame's length is kept for a restart");
	}
}

static void interlock_invariant(enum role role)
{
	const struct ring *own = &rings[LINUX];
	const struct ring *trusted = &rings[TRUSTED];
	uint32_t credit = tx.linux_limit - own->published;
	uint32_t pending = own->published - own->done;
	uint8_t ready = ready_frames(LINUX);
	uint8_t waiting = ready_frames(TRUSTED);
	bool advance_unseen = trusted->published - trusted->done != waiting;

	INVARIANT(role,
		  (credit <= CNA_TX_WINDOW) &&
			  (pending + credit <= CNA_TX_WINDOW),
		  "G1: Linux stays inside its window");
	INVARIANT(role, overtakes + ready + credit <= CNA_TX_WINDOW,
		  "G1: what has overtaken and what still may fit one window");
	INVARIANT(role, IMPLIES(waiting == 0U, overtakes == 0U),
		  "G1: only a waiting frame is overtaken");
	INVARIANT(role, IMPLIES(advance_unseen, overtakes + ready <= pending),
		  "G1: a new first in line is later than the last look");
}

void tx_invariant(enum role role)
{
	descriptors_invariant(role);
	ring_invariant(role, LINUX);
	ring_invariant(role, TRUSTED);
	interlock_invariant(role);
}

void tx_start(uint32_t ring0, uint32_t ring2)
{
	CHECK((ring0 == bus_address(descs[LINUX])) &&
		      (ring2 == bus_address(descs[TRUSTED])),
	      "G5: the transmit rings are the secure ones");
	nic[LINUX].position = 0U;
	nic[TRUSTED].position = 0U;
}

/* Sends any number of the ready frames, none included. */
static uint8_t send_some(enum enet_tx_ring world)
{
	uint8_t count = MOD(nondet_u8(), 2U * SLOTS);

	ASSUME(count <= SLOTS);
	for (uint32_t i = 0U; i < SLOTS; i++) {
		if (place_in_line(world, i) < count) {
			ASSUME(is_ready(world, i));
			descs[world][i].status &= ~ENET_DESC_OWNED;
		}
	}
	nic[world].position = MOD(nic[world].position + count, SLOTS);
	nic[world].next_buffer = MOD(nic[world].next_buffer + count, SLOTS);
	return count;
}

void tx_act(void)
{
	uint8_t from_linux;

	if (!nic_running) {
		return;
	}
	descriptors_invariant(CHECKED);
	from_linux = send_some(LINUX);
	if (send_some(TRUSTED) != 0U) {
		/* Any number of Linux's left after the last trusted one. */
		overtakes = nondet_u8();
		ASSUME(overtakes <= from_linux);
	} else {
		overtakes += from_linux;
	}
	if (ready_frames(TRUSTED) == 0U) {
		overtakes = 0U;
	}
	CHECK(overtakes <= CNA_TX_WINDOW,
	      "G1: at most a window of frames overtakes a trusted one");
}

static uint32_t slot_of(const void *memory)
{
	return MOD(OFFSET(memory) >> BUFFER_BITS, SLOTS);
}

static bool is_in_buffers_of(enum enet_tx_ring world, const void *memory)
{
	return tx_owns(memory) &&
	       ((OFFSET(memory) >= sizeof(buffers[0])) == (world == TRUSTED)) &&
	       (OFFSET(memory) < sizeof(buffers));
}

static void fill(enum enet_tx_ring world, const void *to, size_t size)
{
	uint32_t slot = slot_of(to);
	size_t at = MOD(OFFSET(to), ENET_BUFFER_SIZE);

	CHECK(is_in_buffers_of(world, to) && (size <= ENET_BUFFER_SIZE - at),
	      "G5: a frame is copied into one buffer of its own world");
	CHECK(MOD(slot - nic[world].next_buffer, SLOTS) >= ready_frames(world),
	      "G4: a buffer does not change while the NIC has it");
	CHECK((at == 0U) || (at == nic[world].contents[slot].length),
	      "a frame's pieces leave no gap");
	nic[world].contents[slot] = (struct contents){
		.length = (uint16_t)(at + size),
		.approved = world == TRUSTED,
	};
}

void tx_fill(const void *to, size_t size, bool from_linux)
{
	fill(from_linux ? LINUX : TRUSTED, to, size);
}

/* After a copy that failed, no length describes what the buffer holds. */
void tx_tear(const void *to)
{
	nic[LINUX].contents[slot_of(to)].length = UINT16_MAX;
}

static void clean(enum enet_tx_ring world, const void *memory, size_t size)
{
	uint32_t slot = slot_of(memory);

	CHECK((memory == buffers[world][slot]) && (size <= ENET_BUFFER_SIZE),
	      "a cache clean stays inside one buffer");
	nic[world].contents[slot].cleaned =
		size >= nic[world].contents[slot].length;
}

/* No frame leaves without one, so this is where G3 counts them. */
void tx_clean(const void *memory, size_t size)
{
	if (is_in_buffers_of(LINUX, memory)) {
		clean(LINUX, memory, size);
		schedule_linux_moves_frame();
	} else {
		clean(TRUSTED, memory, size);
	}
}

static bool filter_passed;

/* The table is the filter's alone. */
void t_tx_set_peers(const struct cna_peer_table *table)
{
	check_locked();
}

/* Any verdict, under the precondition of the filter's own proof. */
enum t_tx_verdict t_tx_filter(const struct cna_setup *setup,
			      const uint8_t *frame, size_t length)
{
	enum t_tx_verdict verdict = nondet_u8();
	uint32_t slot = slot_of(frame);

	/* A verdict is the number of its counter. */
	ASSUME((uint32_t)verdict < CNA_COUNTERS_NOW);
	CHECK((setup == cna_settings()) && (frame == buffers[LINUX][slot]) &&
		      (length == nic[LINUX].contents[slot].length) &&
		      (length >= CNA_FRAME_MIN) && (length <= CNA_FRAME_MAX),
	      "G4: the filter judges the whole secure copy");
	filter_passed = verdict == T_TX_PASS;
	nic[LINUX].contents[slot].approved = false;
	return verdict;
}

void tx_judge(const void *frame, size_t size, bool passes)
{
	uint32_t slot = slot_of(frame);

	CHECK((frame == buffers[LINUX][slot]) &&
		      (size == nic[LINUX].contents[slot].length),
	      "the firewall judges the whole secure copy");
	nic[LINUX].contents[slot].approved = filter_passed && passes;
}
