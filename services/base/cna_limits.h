/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#ifndef CNA_LIMITS_H
#define CNA_LIMITS_H

#include <stdint.h>

/* Sizes are powers of two, so free-running indices may wrap. */
#ifndef CNA_BATCH	       /* the proofs choose smaller ones */
#define CNA_BATCH	   32U /* frames of one kind in one entry */
#define CNA_RX_SLOTS	   512U
#define CNA_TX_SLOTS	   256U
#define CNA_BACKLOG_SLOTS  256U
/* G1's bound of 256, less the 64 short frames that a 4 KiB FIFO could hold. */
#define CNA_TX_WINDOW	   192U
#define CNA_FRAMES_PER_RUN 256U /* G3 */
#endif

static inline uint32_t cna_min(uint32_t a, uint32_t b)
{
	return (a < b) ? a : b;
}

static inline uint64_t cna_max64(uint64_t a, uint64_t b)
{
	return (a > b) ? a : b;
}

#endif /* CNA_LIMITS_H */
