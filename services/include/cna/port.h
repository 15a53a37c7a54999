/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* What the portable core needs from a platform. */

#ifndef CNA_PORT_H
#define CNA_PORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/*
 * Two descriptors share a cache line, so a platform with caches defines this
 * as an attribute that places them in uncached memory.
 */
#ifndef CNA_UNCACHED
#define CNA_UNCACHED
#endif

/* An address inside Linux's RAM. Only cna_linux_check() makes one. */
struct cna_linux_ptr {
	uint64_t address;
};

uint32_t cna_port_reg_read(uint32_t offset);
void cna_port_reg_write(uint32_t offset, uint32_t value);

/* Orders every earlier access before every later one, as the NIC sees them. */
void cna_port_dma_barrier(void);
uint32_t cna_port_dma_address(const volatile void *memory);

/* Both have taken effect when they return. */
void cna_port_cache_clean(const void *memory, size_t size);
void cna_port_cache_invalidate(const void *memory, size_t size);

/* None of the three needs alignment. */
void cna_port_copy(void *to, const void *from, size_t size);
/* False after a bus error, when any part may have been copied. */
bool cna_port_linux_read(void *to, struct cna_linux_ptr from, size_t size);
bool cna_port_linux_write(struct cna_linux_ptr to, const void *from,
			  size_t size);

/* Makes the NIC's interrupt pending for Linux. */
void cna_port_raise_linux_irq(void);

uint64_t cna_port_now_us(void);

/* Sets this core's timer to call cna_tick() once, no sooner than asked. */
void cna_port_arm_timer(uint32_t delay_us);

/* What was in force, kept where neither a reset nor Linux can clear it. */
#define CNA_KEPT_QUARANTINE 0x1U
#define CNA_KEPT_RULES	    0x2U
/* Not kept: the platform is configured to start in quarantine. */
#define CNA_BOOT_QUARANTINE 0x4U
/* Nor is this: a policy may be stored, which only the service can read. */
#define CNA_BOOT_STORE	    0x8U

uint32_t cna_port_boot_flags(void);
/* False if they could not be read back. */
bool cna_port_keep_flags(uint32_t flags);

/*
 * One lock covers every module's state. Cores must get it in the order in which
 * they asked.
 */
void cna_port_lock(void);
void cna_port_unlock(void);

#endif /* CNA_PORT_H */
