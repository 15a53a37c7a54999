/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The calls of cna/service.h. Each takes the lock for itself. */

#include <cna/port.h>

#include "cna_settings.h"
#include "t_run.h"
#include "t_tx.h"

int cna_receive(void *frame, size_t capacity)
{
	int result;

	cna_port_lock();
	result = t_run_receive(frame, capacity);
	cna_port_unlock();
	return result;
}

int cna_send(const void *frame, size_t length)
{
	int result;

	cna_port_lock();
	result = t_run_send(frame, length);
	cna_port_unlock();
	return result;
}

uint64_t cna_now_us(void)
{
	return cna_port_now_us();
}

/* No lock: only the service changes it, and it runs on one core at a time. */
struct cna_endpoint cna_get_endpoint(void)
{
	return cna_settings()->trusted;
}

int cna_set_ip(uint32_t ip)
{
	if (cna_settings()->trusted.shared) {
		return CNA_E_DENIED;
	}
	cna_port_lock();
	cna_settings_set_ip(ip);
	cna_port_unlock();
	return CNA_OK;
}

int cna_set_peers(const struct cna_peer_table *table)
{
	if (table->version != CNA_PEERS_VERSION) {
		return CNA_E_INVALID;
	}
	if (cna_settings()->trusted.shared) {
		return CNA_E_DENIED;
	}
	cna_port_lock();
	t_tx_set_peers(table);
	cna_port_unlock();
	return CNA_OK;
}
