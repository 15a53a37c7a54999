/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The port's copies. They check their bounds, and move no frame's bytes. */

#include "model.h"
#include "unchecked.h"

uint8_t service_buffer[ENET_BUFFER_SIZE];
size_t service_buffer_size;

void cna_port_copy(void *to, const void *from, size_t size)
{
	check_locked();
	if ((to == service_buffer) || (from == service_buffer)) {
		CHECK(size <= service_buffer_size,
		      "a copy stays inside the service's buffer");
	}
	if (to == service_buffer) {
		rx_give_to_service(from, size);
	} else if (from == service_buffer) {
		tx_fill(to, size, false);
	} else {
		rx_enqueue(to, from, size);
	}
}

void cna_port_cache_clean(const void *memory, size_t size)
{
	if (tx_owns(memory)) {
		tx_clean(memory, size);
	} else {
		CHECK(!nic_running && rx_owns(memory),
		      "receive buffers are cleaned only before the NIC starts");
	}
}

void cna_port_cache_invalidate(const void *memory, size_t size)
{
	rx_invalidate(memory, size);
}
