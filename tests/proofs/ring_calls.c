/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The two SMCs that move frames. The model makes most of the checks. */

#include "model/model.h"

#include "cna_linux.h"

/* A batch of one, from any state and any place in the offer, is any frame. */
static bool starts_anywhere;

int cna_linux_open_ring(const struct cna_smc_args *args,
			struct cna_linux_ring *ring)
{
	int result = linux_open_ring(args, ring);

	if ((result == CNA_OK) && starts_anywhere) {
		ring->used = nondet_u16();
		ASSUME(ring->used <= ring->count);
	}
	return result;
}

static int call_with_any_arguments(uint32_t function, uint64_t *used)
{
	struct cna_smc_args args;
	int result;

	HAVOC(args);
	model_start(FROM_ANY_STATE);
	result = cna_smc(function, &args, used);
	CHECK(*used <= args.x4, "a call uses no more than it was offered");
	CHECK(history.reached_timer || (history.linux_accesses == 0U),
	      "G3: a call that reaches Linux's ring ends in T-Timer");
	CHECK(IMPLIES(history.copy_failed, result == CNA_E_RANGE),
	      "a copy that fails is reported");
	return result;
}

void prove_transmit(void)
{
	const struct indices *before = &history.before.tx[ENET_TX_RING0];
	const struct indices *after = &history.after.tx[ENET_TX_RING0];
	uint64_t used;
	int result;

	starts_anywhere = true;
	result = call_with_any_arguments(CNA_SMC_TRANSMIT, &used);

	COVER((history.linux_accesses == 2U * CNA_CHAIN_MAX) &&
		      (used > CNA_CHAIN_MAX) && (after->in < before->in),
	      "the longest chain, after another, across the index's wrap");
	COVER((result == CNA_E_RANGE) && (history.linux_accesses > 1U) &&
		      !history.copy_failed,
	      "a bad address after a good one");
	COVER(history.copy_failed &&
		      (history.linux_accesses == 2U * CNA_CHAIN_MAX),
	      "the copy of a frame's last piece fails");
	COVER((result == CNA_E_AGAIN) && (tx_overtakes() == CNA_TX_WINDOW),
	      "G1's bound is reached, and Linux is stalled");
}

void prove_receive(void)
{
	const struct indices *backlog = &history.before.queue[T_QUEUE_BACKLOG];
	const struct indices *trusted = &history.before.queue[T_QUEUE_TRUSTED];
	uint64_t used;
	int result = call_with_any_arguments(CNA_SMC_RECEIVE, &used);

	CHECK(used == history.linux_received,
	      "a descriptor is used only for a frame");
	CHECK(rx_keeps_undelivered(),
	      "a frame whose copy fails is the next that Linux gets");

	COVER((used == CNA_BATCH) &&
		      (history.after.rx_cursor < history.before.rx_cursor) &&
		      (backlog->in != backlog->out),
	      "from the backlog, then from the ring, across the index's wrap");
	COVER((result == CNA_E_RANGE) && (used != 0U) && !history.copy_failed,
	      "a bad address after a good one");
	COVER(history.copy_failed && (backlog->in == backlog->out) &&
		      !t_queue_is_empty(T_QUEUE_BACKLOG),
	      "a frame from the ring cannot be copied");
	COVER((result == CNA_E_AGAIN) && (trusted->in - trusted->out == 1U) &&
		      t_queue_is_full(T_QUEUE_TRUSTED),
	      "T-Queue fills, and Linux is stalled");
}
