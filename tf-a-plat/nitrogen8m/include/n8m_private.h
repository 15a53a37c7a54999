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

/* Before the MMU is on. */
void n8m_read_soc_revision(void);
void n8m_lock_peripherals(void);
void n8m_lock_memory(void);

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

void n8m_ethernet_power_up(void);
void n8m_ethernet_start(uint32_t missing_protections);

void n8m_tick_setup(void);
void n8m_tick_start_core(void);
void n8m_tick_stop_core(void);

#endif /* N8M_PRIVATE_H */
