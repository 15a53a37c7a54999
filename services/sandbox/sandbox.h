/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The sandbox: a trusted service that runs unprivileged, in time slices. */

#ifndef SANDBOX_H
#define SANDBOX_H

#include "cna_state.h"

void sandbox_init(void);

/*
 * Gives the service a slice if it may have one, and returns when the next is
 * wanted. The lock is released meanwhile. Never called on two cores at once.
 * tick_us is when the tick began, or UINT64_MAX in a call from Linux.
 */
uint64_t sandbox_take_turn(struct cna *cna, uint64_t tick_us);

#endif /* SANDBOX_H */
