/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "cna_limits.h"
#include "t_queue.h"
#include "t_run.h"
#include "t_tx.h"

static struct t_run run;

void t_run_begin(void)
{
	run = (struct t_run){ 0 };
}

struct t_run t_run_so_far(void)
{
	return run;
}

int t_run_receive(void *frame, size_t capacity)
{
	struct enet_frame oldest;

	if ((run.received == CNA_BATCH) ||
	    !t_queue_peek(T_QUEUE_TRUSTED, &oldest)) {
		return CNA_E_AGAIN;
	}
	/* guard: service-capacity */
	if (oldest.length > capacity) {
		return CNA_E_LENGTH;
	}
	cna_port_copy(frame, oldest.data, oldest.length);
	t_queue_pop(T_QUEUE_TRUSTED);
	run.received++;
	return oldest.length;
}

int t_run_send(const void *frame, size_t length)
{
	if ((length < CNA_FRAME_MIN) || (length > CNA_FRAME_MAX)) {
		return CNA_E_LENGTH;
	}
	if ((run.sent == CNA_BATCH) ||
	    !t_tx_send_trusted(frame, (uint16_t)length)) {
		return CNA_E_AGAIN;
	}
	run.sent++;
	return CNA_OK;
}
