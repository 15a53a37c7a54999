/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* For the calls that the SDK answers: what the monitor would check. */

#ifndef OWN_MEMORY_H
#define OWN_MEMORY_H

#include <stdbool.h>
#include <stddef.h>

/* If not, the monitor has counted a bad call, and the answer is CNA_E_RANGE. */
bool cna_may_read(const void *memory, size_t size);
bool cna_may_write(const void *memory, size_t size);

#endif /* OWN_MEMORY_H */
