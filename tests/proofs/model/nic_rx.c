/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The NIC's receive side, the two queues, and T-RX's invariant (G2). */

#include "model.h"

/* T-RX cannot see what the transmit side does, so that can wait. */
#define cna_port_dma_barrier rx_act
/* NOLINTBEGIN(bugprone-suspicious-include): for their state */
#include "enet_rx.c"
#include "t_rx.c"

/* A queue slot's bytes are never used here, yet CBMC would carry them all. */
#pragma push_macro("ENET_BUFFER_SIZE")
#undef ENET_BUFFER_SIZE
#define ENET_BUFFER_SIZE 16U
/* No whole KiB makes two such slots. */
#undef CNA_QUEUE_KIB
#define CNA_QUEUE_KIB 2U + 0U /* NOLINT(bugprone-macro-parentheses) */
#include "t_queue.c"
#pragma pop_macro("ENET_BUFFER_SIZE")
/* NOLINTEND(bugprone-suspicious-include) */

_Static_assert(sizeof(trusted) == 2U * sizeof(trusted[0]), "T-Queue's size");

#include "t_mmio.h"
#include "unchecked.h"

#define SLOTS	   CNA_RX_SLOTS
#define LENGTH_MAX (CNA_RECEIVE_BUFFER_SIZE - ENET_RX_OVERHEAD)

/* What stands in for a buffer's bytes. */
struct arrival {
	bool present; /* written by the NIC, and not yet given back */
	bool for_service;
	bool for_linux;
	bool queued; /* copied to T-Queue */
	bool invalidated;
	bool head_invalidated;
};

static struct arrival arrivals[SLOTS];
static uint8_t position; /* the descriptor that the NIC fills next */

/* T-Queue as its copies show it, and the bytes that each slot was given. */
static uint8_t trusted_first;
static uint8_t trusted_count;
static uint16_t trusted_bytes[TRUSTED_SLOTS];
static uint16_t backlog_bytes[CNA_BACKLOG_SLOTS];

/* Where the frame is whose copy to Linux began, and has not ended well. */
static const void *undelivered;

bool rx_owns(const void *memory)
{
	return SAME_OBJECT(memory, buffers);
}

void rx_state(enum visit visit)
{
	STATE(visit, ring);
	STATE(visit, rx);
	STATE(visit, pushed);
	STATE(visit, popped);
	STATE(visit, trusted);
	STATE(visit, backlog);
	STATE_APART(descs);
	STATE_APART(buffers);
}

void rx_summarise(struct summary *summary)
{
	for (uint32_t queue = 0U; queue < T_QUEUES; queue++) {
		summary->queue[queue].in = pushed[queue];
		summary->queue[queue].out = popped[queue];
	}
	summary->rx_cursor = ring.cursor;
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
	INVARIANT(role, position == MOD(ring.cursor + count, SLOTS),
		  "G2: the cursor is at the oldest frame");
	for (uint32_t i = 0U; i < SLOTS; i++) {
		bool present = arrivals[i].present;

		INVARIANT(role,
			  (present == !is_empty(i)) &&
				  (present ==
				   (MOD(i - ring.cursor, SLOTS) < count)),
			  "G2: frames follow the cursor without a gap");
		INVARIANT(role,
			  IMPLIES(present, !arrivals[i].queued &&
						   (is_intact(i) ==
						    (arrivals[i].for_service ||
						     arrivals[i].for_linux))),
			  "G2: a frame in the ring has not been used");
	}
}

static void queue_invariant(enum role role, enum t_queue queue,
			    const struct slot *slots, const uint16_t *bytes,
			    uint32_t size)
{
	uint32_t count = pushed[queue] - popped[queue];

	INVARIANT(role, count <= size, "a queue stays inside its slots");
	for (uint32_t i = 0U; i < size; i++) {
		INVARIANT(role,
			  IMPLIES(MOD(i - popped[queue], size) < count,
				  (slots[i].length == bytes[i]) &&
					  (bytes[i] >= CNA_FRAME_MIN) &&
					  (bytes[i] <= LENGTH_MAX)),
			  "a queued frame has the length that was copied");
	}
}

void rx_invariant(enum role role)
{
	descriptors_invariant(role);
	ring_invariant(role);
	queue_invariant(role, T_QUEUE_TRUSTED, trusted, trusted_bytes,
			TRUSTED_SLOTS);
	queue_invariant(role, T_QUEUE_BACKLOG, backlog, backlog_bytes,
			CNA_BACKLOG_SLOTS);
	INVARIANT(role,
		  (trusted_first ==
		   MOD(popped[T_QUEUE_TRUSTED], TRUSTED_SLOTS)) &&
			  (trusted_count ==
			   pushed[T_QUEUE_TRUSTED] - popped[T_QUEUE_TRUSTED]),
		  "G2: T-Queue loses and repeats nothing");
	INVARIANT(role,
		  t_mmio_linux_started() || t_queue_is_empty(T_QUEUE_BACKLOG),
		  "no frame waits for a Linux that has stopped");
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

static uint32_t buffer_of(const void *memory)
{
	return MOD(OFFSET(memory) >> BUFFER_BITS, SLOTS);
}

void rx_invalidate(const void *memory, size_t size)
{
	uint32_t slot = buffer_of(memory);

	CHECK((memory == buffers[slot]) && (size <= ENET_BUFFER_SIZE),
	      "a cache invalidation stays inside one buffer");
	arrivals[slot].invalidated = size + ENET_FCS_SIZE >= descs[slot].length;
	arrivals[slot].head_invalidated = size >= ENET_RX_PAD + ENET_RX_HEAD;
}

/* Checks a read from the ring, and returns its slot. */
static uint32_t read_frame(const void *frame, size_t size)
{
	uint32_t slot = buffer_of(frame);

	CHECK((frame == &buffers[slot][ENET_RX_PAD]) && !is_empty(slot) &&
		      is_intact(slot) && arrivals[slot].invalidated &&
		      (size + ENET_RX_OVERHEAD == descs[slot].length),
	      "a read from the ring is of one whole, intact frame");
	for (uint32_t i = 0U; i < SLOTS; i++) {
		CHECK(IMPLIES(arrival_order(i) < arrival_order(slot),
			      !awaits_queueing(i)),
		      "G2: every earlier trusted frame is queued first");
	}
	return slot;
}

/* The frame's verdict, under the precondition of the classifier's own proof. */
enum t_rx_verdict t_rx_classify(const struct cna_setup *setup,
				const uint8_t *frame, size_t length)
{
	struct arrival arrival = arrivals[read_frame(frame, length)];

	CHECK(setup == cna_settings(), "the classifier is given the settings");
	if (!arrival.for_service) {
		return T_RX_LINUX;
	}
	return arrival.for_linux ? T_RX_BOTH : T_RX_TRUSTED;
}

/* All that its own proof promises. */
bool t_rx_is_plainly_linuxs(const struct cna_endpoint *endpoint,
			    const uint8_t *head)
{
	uint32_t slot = buffer_of(head);

	CHECK((endpoint == &cna_settings()->trusted) &&
		      (head == &buffers[slot][ENET_RX_PAD]) &&
		      !is_empty(slot) && is_intact(slot) &&
		      arrivals[slot].head_invalidated,
	      "a frame is shed by the head of an intact one");
	if (arrivals[slot].for_service || nondet_flag()) {
		return false;
	}
	history.shed_by_head++;
	return true;
}

void rx_enqueue(const void *to, const void *from, size_t size)
{
	uint32_t slot = read_frame(from, size);
	uint32_t last;

	CHECK(size <= CNA_RECEIVE_BUFFER_SIZE, "a frame fits a real slot");
	if (SAME_OBJECT(to, trusted)) {
		last = MOD(trusted_first + trusted_count, TRUSTED_SLOTS);
		CHECK(awaits_queueing(slot) &&
			      (trusted_count < TRUSTED_SLOTS) &&
			      (to == trusted[last].data),
		      "G2: a trusted frame joins T-Queue once, at its end");
		arrivals[slot].queued = true;
		trusted_bytes[last] = (uint16_t)size;
		trusted_count++;
	} else {
		last = MOD(pushed[T_QUEUE_BACKLOG], CNA_BACKLOG_SLOTS);
		CHECK(arrivals[slot].for_linux && (to == backlog[last].data),
		      "G2: no trusted frame joins Linux's backlog");
		backlog_bytes[last] = (uint16_t)size;
		if (from == undelivered) {
			undelivered = to;
		}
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
	uint32_t first = MOD(popped[T_QUEUE_BACKLOG], CNA_BACKLOG_SLOTS);
	uint8_t others_queued = trusted_count;

	CHECK((from == approved) && (size == approved_size),
	      "Linux gets only what the firewall has just passed");
	approved = NULL;
	undelivered = from;
	if (pushed[T_QUEUE_BACKLOG] != popped[T_QUEUE_BACKLOG]) {
		CHECK((from == backlog[first].data) &&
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

void rx_note_delivery(void)
{
	undelivered = NULL;
}

bool rx_keeps_undelivered(void)
{
	uint32_t first = MOD(popped[T_QUEUE_BACKLOG], CNA_BACKLOG_SLOTS);

	return (undelivered == NULL) || (!t_queue_is_empty(T_QUEUE_BACKLOG) &&
					 (undelivered == backlog[first].data));
}

void rx_give_to_service(const void *from, size_t size)
{
	CHECK((trusted_count != 0U) && (from == trusted[trusted_first].data) &&
		      (size == trusted_bytes[trusted_first]),
	      "G2: the service gets its oldest frame first");
	trusted_first = MOD(trusted_first + 1U, TRUSTED_SLOTS);
	trusted_count--;
}

/* As the copies show it, whatever has become of the core's indices. */
bool rx_trusted_were_full(void)
{
	return trusted_count == TRUSTED_SLOTS;
}

/* The invariant then demands that the core has emptied T-Queue. */
uint32_t rx_drop_trusted(void)
{
	uint32_t dropped = trusted_count;

	trusted_first = MOD(trusted_first + trusted_count, TRUSTED_SLOTS);
	trusted_count = 0U;
	return dropped;
}
