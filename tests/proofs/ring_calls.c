/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The two SMCs that move frames. The model makes most of the checks. */

#include "model/model.h"

#include "cna_linux.h"
#include "t_queue.h"
#include "t_timer.h"

static bool handed_over;
/* A batch of one, from any state and any place in the offer, is any frame. */
static bool starts_anywhere;

/* timer.c takes the call from here, from any state that the unlock allows. */
void t_timer_after_call(struct cna *cna, bool received)
{
	handed_over = true;
}

int cna_linux_open_ring(const struct cna *cna, const struct cna_smc_args *args,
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
	CHECK(handed_over || (history.linux_accesses == 0U),
	      "G3: a call that reaches Linux's ring ends in T-Timer");
	return result;
}

void prove_transmit(void)
{
	const struct t_tx_ring *before = &history.before.tx.ring[T_TX_LINUX];
	const struct t_tx_ring *after = &history.after.tx.ring[T_TX_LINUX];
	uint64_t used;
	int result;

	starts_anywhere = true;
	result = call_with_any_arguments(CNA_SMC_TRANSMIT, &used);

	COVER((history.linux_accesses == 2U * CNA_CHAIN_MAX) &&
		      (used > CNA_CHAIN_MAX) &&
		      (after->published < before->published),
	      "the longest chain, after another, across the index's wrap");
	COVER((result == CNA_E_RANGE) && (history.linux_accesses > 1U),
	      "a bad address after a good one");
	COVER((result == CNA_E_AGAIN) && (tx_overtakes() == CNA_TX_WINDOW),
	      "G1's bound is reached, and Linux is stalled");
}

void prove_receive(void)
{
	const struct t_rx *before = &history.before.rx;
	const struct t_rx *after = &history.after.rx;
	uint64_t used;
	int result = call_with_any_arguments(CNA_SMC_RECEIVE, &used);

	CHECK(used == history.linux_received,
	      "a descriptor is used only for a frame");

	COVER((used == CNA_BATCH) && (after->cursor < before->cursor) &&
		      !t_queue_is_empty(&before->backlog),
	      "from the backlog, then from the ring, across the index's wrap");
	COVER((result == CNA_E_RANGE) && (used != 0U),
	      "a bad address after a good one");
	COVER((result == CNA_E_AGAIN) && !t_queue_is_full(&before->trusted) &&
		      t_queue_is_full(&after->trusted),
	      "T-Queue fills, and Linux is stalled");
}
