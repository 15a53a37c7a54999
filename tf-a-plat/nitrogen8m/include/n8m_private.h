/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#ifndef N8M_PRIVATE_H
#define N8M_PRIVATE_H

#include <stdbool.h>
#include <stdint.h>

#include <cna/monitor.h>
#include <cna/update_port.h>

#ifdef CNA_SANDBOX
#define N8M_IS_MANAGED true
#else
#define N8M_IS_MANAGED false
#endif
#define N8M_HAS_UPDATES (N8M_IS_MANAGED && (CNA_CFG_UPDATES != 0))

/* Before the MMU is on. */
void n8m_read_soc_revision(void);
void n8m_lock_peripherals(void);
void n8m_update_early_setup(void);
void n8m_lock_memory(void);

/* In a hold, the normal world's RAM ends where the staging area starts. */
bool n8m_is_hold_boot(void);
uint32_t n8m_normal_ram_size(void);

/* Needs ENET's clocks, and the memory locked. */
void n8m_lock_dma_masters(void);
void n8m_lock_domains(void);

/* Each reads one protection back from the hardware. */
bool n8m_memory_is_locked(void);
bool n8m_enet_is_locked(void);
bool n8m_controllers_are_locked(void);
bool n8m_dma_masters_are_locked(void);
bool n8m_domains_are_locked(void);
bool n8m_tick_is_secure(void);
bool n8m_secrets_are_locked(void);

/* Prints a line for each protection. Returns the missing CNA_PROTECT_* bits. */
uint32_t n8m_self_check(void);

/* Before each use of SNVS: Linux stops its clock, which it takes for unused. */
void n8m_snvs_clock_on(void);
void n8m_recall_update(struct cna_update_setup *setup);
/* Under the lock: insists on each word that Linux has kept out of SNVS. */
void n8m_keep_the_rest(void);

void n8m_update_start(void);
int n8m_update_call(uint32_t function, const struct cna_smc_args *args,
		    uint64_t *results);

void n8m_ethernet_power_up(void);
void n8m_ethernet_start(uint32_t missing_protections);

void n8m_tick_setup(void);
void n8m_tick_start_core(void);
void n8m_tick_stop_core(void);
void n8m_tick_other_cores(void);

#endif /* N8M_PRIVATE_H */
