/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#ifndef T_TX_FILTER_H
#define T_TX_FILTER_H

#include <cna/monitor.h>
#include <cna/smc.h>

/* Each verdict is also the counter that it advances. */
enum t_tx_verdict {
	T_TX_PASS = CNA_COUNT_LINUX_TX,
	T_TX_MALFORMED = CNA_COUNT_TX_MALFORMED,
	T_TX_IDENTITY = CNA_COUNT_TX_IDENTITY,
	T_TX_LINK_CONTROL = CNA_COUNT_TX_LINK_CONTROL,
};

/* G4. The frame has at least CNA_FRAME_MIN bytes. */
enum t_tx_verdict t_tx_filter(const struct cna_setup *setup,
			      const uint8_t *frame, size_t length);

#endif /* T_TX_FILTER_H */
