/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The trusted service's calls, with any arguments. */

#include "model/model.h"

void prove_service_send(void)
{
	const struct indices *ring = &history.before.tx[ENET_TX_RING2];
	int result;

	model_start(FROM_SERVICE);
	service_buffer_size = nondet_u64();
	result = cna_send(service_buffer, service_buffer_size);

	CHECK(history.after.tx[ENET_TX_RING2].in - ring->in ==
		      ((result == CNA_OK) ? 1U : 0U),
	      "a frame is published if and only if the call succeeds");

	COVER((result == CNA_OK) && (ring->in == UINT32_MAX) &&
		      (service_buffer_size == CNA_FRAME_MAX),
	      "the longest frame, across the index's wrap");
	COVER((result == CNA_E_AGAIN) && (ring->in - ring->out == CNA_TX_SLOTS),
	      "a full ring");
	COVER(result == CNA_E_LENGTH, "a bad length");
}

void prove_service_receive(void)
{
	const struct indices *queue = &history.before.queue[T_QUEUE_TRUSTED];
	int result;

	model_start(FROM_SERVICE);
	service_buffer_size = nondet_u64();
	if (nondet_flag()) {
		result = cna_set_ip(nondet_u32());
		COVER(result == CNA_OK, "a new address");
		return;
	}
	if (nondet_flag()) {
		struct cna_peer_table table;

		HAVOC(table);
		result = cna_set_peers(&table);
		COVER(result == CNA_OK, "new peers");
		return;
	}
	result = cna_receive(service_buffer, service_buffer_size);

	CHECK(history.after.queue[T_QUEUE_TRUSTED].out - queue->out ==
		      ((result > 0) ? 1U : 0U),
	      "a frame leaves T-Queue if and only if it is returned");

	COVER((result > 0) && (queue->out == UINT32_MAX),
	      "a frame, across the index's wrap");
	COVER(result == CNA_E_LENGTH, "a buffer that is too small");
}
