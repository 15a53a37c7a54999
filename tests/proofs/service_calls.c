/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The trusted service's calls, with any arguments. */

#include "model/model.h"

void prove_service_send(void)
{
	const struct t_tx_ring *ring = &history.before.tx.ring[T_TX_TRUSTED];
	int result;

	model_start(FROM_SERVICE);
	service_buffer_size = nondet_u64();
	result = cna_send(service_buffer, service_buffer_size);

	CHECK(core->tx.ring[T_TX_TRUSTED].published - ring->published ==
		      ((result == CNA_OK) ? 1U : 0U),
	      "a frame is published if and only if the call succeeds");

	COVER((result == CNA_OK) && (ring->published == UINT32_MAX) &&
		      (service_buffer_size == CNA_FRAME_MAX),
	      "the longest frame, across the index's wrap");
	COVER((result == CNA_E_AGAIN) &&
		      (ring->published - ring->done == CNA_TX_SLOTS),
	      "a full ring");
	COVER(result == CNA_E_LENGTH, "a bad length");
}

void prove_service_receive(void)
{
	const struct t_queue *queue = &history.before.rx.trusted;
	int result;

	model_start(FROM_SERVICE);
	service_buffer_size = nondet_u64();
	if (nondet_flag()) {
		result = cna_set_ip(nondet_u32());
		COVER(result == CNA_OK, "a new address");
		return;
	}
	result = cna_receive(service_buffer, service_buffer_size);

	CHECK(core->rx.trusted.popped - queue->popped ==
		      ((result > 0) ? 1U : 0U),
	      "a frame leaves T-Queue if and only if it is returned");

	COVER((result > 0) && (queue->popped == UINT32_MAX),
	      "a frame, across the index's wrap");
	COVER(result == CNA_E_LENGTH, "a buffer that is too small");
}
