/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Asks for a hold at each datagram, echoes it, and never resets the board. */

#include <cna/udp.h>
#include <cna/update.h>

static size_t answer(uint8_t *data, size_t length)
{
	return (cna_update_request(CNA_REQUEST_HOLD) == CNA_OK) ? length : 0U;
}

uint64_t cna_service_run(void)
{
	return cna_serve_udp(answer);
}
