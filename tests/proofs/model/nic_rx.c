/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The NIC's receive side, the two queues, and T-RX's invariant (G2). */

#include "model.h"

/* T-RX cannot see what the transmit side does, so that can wait. */
#define cna_port_dma_barrier rx_act
#include "t_rx.c" /* NOLINT(bugprone-suspicious-include): for its ring */

#include "unchecked.h"

#define SLOTS	      CNA_RX_SLOTS
#define TRUSTED_SLOTS CNA_CFG_QUEUE_SLOTS
#define LENGTH_MAX    (CNA_RECEIVE_BUFFER_SIZE - OVERHEAD)

/* What stands in for a buffer's bytes. */
struct arrival {
	bool present; /* written by the NIC, and not yet given back */
	bool for_service;
	bool for_linux;
	bool queued; /* copied to T-Queue */
	bool invalidated;
};

static struct arrival arrivals[SLOTS];
static uint8_t position; /* the descriptor that the NIC fills next */

/* T-Queue as its copies show it, and the bytes that each slot was given. */
static uint8_t trusted_first;
static uint8_t trusted_count;
static uint16_t trusted_bytes[TRUSTED_SLOTS];
static uint16_t backlog_bytes[CNA_BACKLOG_SLOTS];

bool rx_owns(const void *memory)
{
	return SAME_OBJECT(memory, buffers);
}

static void havoc_queue(struct t_queue *queue, struct t_queue_slot *slots,
			uint32_t size)
{
	queue->slots = slots;
	queue->size = size;
	for (uint32_t i = 0U; i < size; i++) {
		slots[i].length = nondet_u16();
		slots[i].status = nondet_u16();
		slots[i].flags = nondet_u32();
	}
}

/* Uncached memory need not start as zeros. */
void rx_power_on(void)
{
	HAVOC(descs);
}

void rx_havoc(void)
{
	HAVOC(descs);
	HAVOC(arrivals);
	HAVOC(trusted_bytes);
	HAVOC(backlog_bytes);
	position = nondet_u8();
	trusted_first = nondet_u8();
	trusted_count = nondet_u8();
	havoc_queue(&core->rx.trusted, trusted_slots, TRUSTED_SLOTS);
	havoc_queue(&core->rx.backlog, backlog_slots, CNA_BACKLOG_SLOTS);
}

static bool is_empty(uint32_t slot)
{
	return (descs[slot].status & ENET_DESC_OWNED) != 0U;
}

/* Whole, free of errors, and of a length that the MAC is set to accept. */
static bool is_intact(uint32_t slot)
{
	return ((descs[slot].status & 0x0837U) == 0x0800U) &&
	       (descs[slot].length >= 20U) && (descs[slot].length <= 1984U);
}

static bool awaits_queueing(uint32_t slot)
{
	return arrivals[slot].present && arrivals[slot].for_service &&
	       !arrivals[slot].queued;
}

/* Lower is older. */
static uint8_t arrival_order(uint32_t slot)
{
	return MOD(slot - position, SLOTS);
}

/* This holds whenever the NIC could look, in the middle of an entry too. */
static void descriptors_invariant(enum role role)
{
	for (uint32_t i = 0U; i < SLOTS; i++) {
		bool wraps = (descs[i].status & ENET_DESC_WRAP) != 0U;

		INVARIANT(role, descs[i].buffer == bus_address(buffers[i]),
			  "G5: the NIC writes only the secure receive buffers");
		INVARIANT(role,
			  IMPLIES(is_empty(i), wraps == (i == SLOTS - 1U)),
			  "G5: the receive ring wraps at its end");
	}
}

static void ring_invariant(enum role role)
{
	uint8_t count = 0U;

	for (uint32_t i = 0U; i < SLOTS; i++) {
		count += arrivals[i].present ? 1U : 0U;
	}
	INVARIANT(role, position == MOD(core->rx.cursor + count, SLOTS),
		  "G2: the cursor is at the oldest frame");
	for (uint32_t i = 0U; i < SLOTS; i++) {
		bool present = arrivals[i].present;

		INVARIANT(role,
			  (present == !is_empty(i)) &&
				  (present ==
				   (MOD(i - core->rx.cursor, SLOTS) < count)),
			  "G2: frames follow the cursor without a gap");
		INVARIANT(role,
			  IMPLIES(present, !arrivals[i].queued &&
						   (is_intact(i) ==
						    (arrivals[i].for_service ||
						     arrivals[i].for_linux))),
			  "G2: a frame in the ring has not been used");
	}
}

static void queue_invariant(enum role role, const struct t_queue *queue,
			    const struct t_queue_slot *slots,
			    const uint16_t *bytes, uint32_t size)
{
	uint32_t count = queue->pushed - queue->popped;

	INVARIANT(role,
		  (queue->slots == slots) && (queue->size == size) &&
			  (count <= size),
		  "a queue stays inside its slots");
	for (uint32_t i = 0U; i < size; i++) {
		INVARIANT(role,
			  IMPLIES(MOD(i - queue->popped, size) < count,
				  (slots[i].length == bytes[i]) &&
					  (bytes[i] >= CNA_FRAME_MIN) &&
					  (bytes[i] <= LENGTH_MAX)),
			  "a queued frame has the length that was copied");
	}
}

void rx_invariant(enum role role)
{
	const struct t_queue *trusted = &core->rx.trusted;

	descriptors_invariant(role);
	ring_invariant(role);
	queue_invariant(role, trusted, trusted_slots, trusted_bytes,
			TRUSTED_SLOTS);
	queue_invariant(role, &core->rx.backlog, backlog_slots, backlog_bytes,
			CNA_BACKLOG_SLOTS);
	INVARIANT(role,
		  (trusted_first == MOD(trusted->popped, TRUSTED_SLOTS)) &&
			  (trusted_count == trusted->pushed - trusted->popped),
		  "G2: T-Queue loses and repeats nothing");
}

/* Frames that were still in the ring are lost with the link that changed. */
void rx_start(uint32_t ring0)
{
	CHECK(ring0 == bus_address(descs),
	      "G5: the receive ring is the secure one");
	position = 0U;
	for (uint32_t i = 0U; i < SLOTS; i++) {
		arrivals[i].present = false;
	}
}

/* Any length, status and flags, true or not, and any verdict. */
static void receive_into(uint32_t slot)
{
	struct arrival arrival = { .present = true };

	descs[slot].length = nondet_u16();
	descs[slot].status = nondet_u16() & ~ENET_DESC_OWNED;
	descs[slot].flags = nondet_u32();
	if (is_intact(slot)) {
		arrival.for_service = nondet_flag();
		arrival.for_linux = !arrival.for_service || nondet_flag();
	}
	arrivals[slot] = arrival;
}

void rx_note_returns(void)
{
	for (uint32_t i = 0U; i < SLOTS; i++) {
		if (is_empty(i)) {
			CHECK(!awaits_queueing(i),
			      "G2: no trusted frame is given back unqueued");
			arrivals[i].present = false;
		}
	}
}

void rx_act(void)
{
	uint8_t count = MOD(nondet_u8(), 2U * SLOTS);

	if (!nic_running) {
		return;
	}
	descriptors_invariant(CHECKED);
	rx_note_returns();
	ASSUME(count <= SLOTS);
	for (uint32_t i = 0U; i < SLOTS; i++) {
		if (arrival_order(i) < count) {
			ASSUME(is_empty(i));
			receive_into(i);
		}
	}
	position = MOD(position + count, SLOTS);
}

static uint32_t slot_of(const void *memory)
{
	return MOD(OFFSET(memory) >> BUFFER_BITS, SLOTS);
}

void rx_invalidate(const void *memory, size_t size)
{
	uint32_t slot = slot_of(memory);

	CHECK((memory == buffers[slot]) && (size <= ENET_BUFFER_SIZE),
	      "a cache invalidation stays inside one buffer");
	arrivals[slot].invalidated = size + ENET_FCS_SIZE >= descs[slot].length;
}

/* Checks a read from the ring, and returns its slot. */
static uint32_t read_frame(const void *frame, size_t size)
{
	uint32_t slot = slot_of(frame);

	CHECK((frame == &buffers[slot][ENET_RX_PAD]) && !is_empty(slot) &&
		      is_intact(slot) && arrivals[slot].invalidated &&
		      (size + OVERHEAD == descs[slot].length),
	      "a read from the ring is of one whole, intact frame");
	for (uint32_t i = 0U; i < SLOTS; i++) {
		CHECK(IMPLIES(arrival_order(i) < arrival_order(slot),
			      !awaits_queueing(i)),
		      "G2: every earlier trusted frame is queued first");
	}
	return slot;
}

/* The frame's verdict, under the precondition of the classifier's own proof. */
enum t_rx_verdict t_rx_classify(const struct cna_endpoint *trusted,
				const uint8_t *frame, size_t length)
{
	struct arrival arrival = arrivals[read_frame(frame, length)];

	CHECK(trusted == &core->setup.trusted,
	      "the classifier is given the trusted endpoint");
	if (!arrival.for_service) {
		return T_RX_LINUX;
	}
	return arrival.for_linux ? T_RX_BOTH : T_RX_TRUSTED;
}

void rx_enqueue(const void *to, const void *from, size_t size)
{
	uint32_t slot = read_frame(from, size);
	uint32_t last;

	CHECK(size <= CNA_RECEIVE_BUFFER_SIZE, "a frame fits a real slot");
	if (SAME_OBJECT(to, trusted_slots)) {
		last = MOD(trusted_first + trusted_count, TRUSTED_SLOTS);
		CHECK(awaits_queueing(slot) &&
			      (trusted_count < TRUSTED_SLOTS) &&
			      (to == trusted_slots[last].data),
		      "G2: a trusted frame joins T-Queue once, at its end");
		arrivals[slot].queued = true;
		trusted_bytes[last] = (uint16_t)size;
		trusted_count++;
	} else {
		last = MOD(core->rx.backlog.pushed, CNA_BACKLOG_SLOTS);
		CHECK(arrivals[slot].for_linux &&
			      (to == backlog_slots[last].data),
		      "G2: no trusted frame joins Linux's backlog");
		backlog_bytes[last] = (uint16_t)size;
	}
}

/* What the firewall has passed, and Linux has yet to get. */
static const void *approved;
static size_t approved_size;

void rx_judge(const void *frame, size_t size, bool passes)
{
	approved = passes ? frame : NULL;
	approved_size = size;
}

void rx_give_to_linux(const void *from, size_t size)
{
	const struct t_queue *backlog = &core->rx.backlog;
	uint32_t first = MOD(backlog->popped, CNA_BACKLOG_SLOTS);
	uint8_t others_queued = trusted_count;

	CHECK(IMPLIES(core->firewall.active,
		      (from == approved) && (size == approved_size)),
	      "Linux gets only what the firewall has just passed");
	approved = NULL;
	if (backlog->pushed != backlog->popped) {
		CHECK((from == backlog_slots[first].data) &&
			      (size == backlog_bytes[first]),
		      "G2: Linux gets its oldest frame first");
	} else {
		struct arrival arrival = arrivals[read_frame(from, size)];

		CHECK(arrival.for_linux,
		      "G2: Linux never sees a trusted frame");
		/* A frame for both worlds may itself take the last slot. */
		others_queued -= arrival.queued ? 1U : 0U;
	}
	CHECK(others_queued < TRUSTED_SLOTS,
	      "G2: Linux gets nothing while T-Queue is full");
}

void rx_give_to_service(const void *from, size_t size)
{
	CHECK((trusted_count != 0U) &&
		      (from == trusted_slots[trusted_first].data) &&
		      (size == trusted_bytes[trusted_first]),
	      "G2: the service gets its oldest frame first");
	trusted_first = MOD(trusted_first + 1U, TRUSTED_SLOTS);
	trusted_count--;
}
