/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* What the other proofs take from the sizes, shown for the real ones. */

#include <cna/smc.h>

#include "proof.h"

#include "t_queue.c" /* NOLINT(bugprone-suspicious-include): for its slots */

/* A free-running index moves to the next slot, when it wraps too. */
#define STEPS_EVENLY(index, size) \
	(((index) + 1U) % (size) == ((index) % (size) + 1U) % (size))

void prove_sizes(void)
{
	uint32_t index = nondet_u32();

	CHECK(STEPS_EVENLY(index, CNA_RX_SLOTS) &&
		      STEPS_EVENLY(index, CNA_TX_SLOTS) &&
		      STEPS_EVENLY(index, CNA_BACKLOG_SLOTS) &&
		      STEPS_EVENLY(index, TRUSTED_SLOTS),
	      "every ring and queue survives its index's wrap");
	CHECK(CNA_TX_WINDOW < CNA_TX_SLOTS, "the window fits the ring");
	CHECK((CNA_BATCH < CNA_FRAMES_PER_RUN) && (CNA_BATCH < CNA_RX_SLOTS),
	      "a batch is less than a run's allowance, and than the ring");
	CHECK(CNA_TX_WINDOW + 4096U / 64U <= 256U,
	      "G1: the window and a full FIFO are within 256 frames");
	CHECK(CNA_FRAMES_PER_RUN <= 256U, "G3: the allowance is within 256");
	CHECK(CNA_RECEIVE_BUFFER_SIZE <= ENET_BUFFER_SIZE,
	      "G5: what the NIC may write fits a buffer");
	CHECK(CNA_RECEIVE_BUFFER_SIZE <= sizeof(trusted[0].data),
	      "a received frame fits a queue's slot");

	COVER(index == UINT32_MAX, "the wrap");
}
