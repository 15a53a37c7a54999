/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The lease. What is used of it outlasts a reset, which Linux can cause. */

#ifndef LEASE_H
#define LEASE_H

#include <cna/update_port.h>

#define US_PER_SECOND 1000000ULL

/* With 0 seconds, it never ends. */
void lease_start(uint32_t seconds, uint32_t used_seconds);
uint64_t lease_ends_us(void);
/* Also keeps what is used of it. */
bool lease_has_ended(void);

#endif /* LEASE_H */
