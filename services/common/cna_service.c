/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The calls from the trusted service. Each takes the lock for itself. */

#include "t_queue.h"
#include "t_tx.h"

int cna_receive(void *frame, size_t capacity)
{
	struct cna *cna = cna_lock();
	struct cna_frame oldest;
	int result;

	if ((cna->timer.service_received == CNA_BATCH) ||
	    !t_queue_peek(&cna->rx.trusted, &oldest)) {
		result = CNA_E_AGAIN;
	} else if (oldest.length > capacity) {
		result = CNA_E_LENGTH;
	} else {
		cna_port_copy(frame, oldest.data, oldest.length);
		t_queue_pop(&cna->rx.trusted);
		cna->timer.service_received++;
		result = oldest.length;
	}
	cna_unlock(cna);
	return result;
}

int cna_send(const void *frame, size_t length)
{
	struct cna *cna = cna_lock();
	int result = CNA_E_AGAIN;

	if ((length < CNA_FRAME_MIN) || (length > CNA_FRAME_MAX)) {
		result = CNA_E_LENGTH;
	} else if ((cna->timer.service_sent < CNA_BATCH) &&
		   t_tx_send_trusted(cna, frame, (uint16_t)length)) {
		cna->timer.service_sent++;
		result = CNA_OK;
	}
	cna_unlock(cna);
	return result;
}

uint64_t cna_now_us(void)
{
	return cna_port_now_us();
}

struct cna_endpoint cna_get_endpoint(void)
{
	struct cna *cna = cna_lock();
	struct cna_endpoint endpoint = cna->setup.trusted;

	cna_unlock(cna);
	return endpoint;
}

int cna_set_ip(uint32_t ip)
{
	struct cna *cna = cna_lock();
	int result = CNA_E_DENIED;

	if (!cna->setup.trusted.shared) {
		cna->setup.trusted.ip = ip;
		result = CNA_OK;
	}
	cna_unlock(cna);
	return result;
}
