/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Secure memory as the NIC sees it. The core's own arrays are the CPU's view.
 *
 * Buffers are cached, and the cache does its worst. It writes nothing back
 * until it is cleaned, except that a dirty line is evicted just after the NIC
 * has written there. It has always fetched a line just before the NIC writes.
 *
 * Descriptors are uncached but weakly ordered. Between two barriers, stores may
 * arrive in any order, and loads may return a new status with old fields.
 */

#ifndef DMA_H
#define DMA_H

#include <stdbool.h>
#include <stddef.h>

#include "registers.h"

void dma_power_on(void);

void dma_barrier(void);
/* Stores also arrive by themselves, given time. */
void dma_drain_stores(void);
bool dma_has_pending_stores(void);

const struct descriptor *dma_descriptor(uint32_t address);
void dma_write_descriptor(uint32_t address, const struct descriptor *value);
void dma_read(void *to, uint32_t address, size_t size);
void dma_write(uint32_t address, const void *from, size_t size);

#endif /* DMA_H */
