/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#ifndef T_RX_CLASSIFY_H
#define T_RX_CLASSIFY_H

#include <cna/service.h>

enum t_rx_verdict {
	T_RX_LINUX,
	T_RX_TRUSTED,
	T_RX_BOTH
};

/* The frame has at least CNA_FRAME_MIN bytes. */
enum t_rx_verdict t_rx_classify(const struct cna_endpoint *trusted,
				const uint8_t *frame, size_t length);

#endif /* T_RX_CLASSIFY_H */
