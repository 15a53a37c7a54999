/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#ifndef MX8_PRIVATE_H
#define MX8_PRIVATE_H

#include <cna/monitor.h>
#include <cna/update_port.h>

#define MX8_US_PER_SECOND 1000000U

#ifdef CNA_SANDBOX
#define MX8_IS_MANAGED true
#else
#define MX8_IS_MANAGED false
#endif

/* The answer to IMX_SIP_GET_SOC_INFO. */
extern uint32_t mx8_soc_info;

/* Before the MMU is on. */
void mx8_lock_peripherals(void);
void mx8_update_early_setup(void);
void mx8_lock_memory(void);

/* In a hold, the normal world's RAM ends where the staging area starts. */
bool mx8_is_hold_boot(void);
uint32_t mx8_normal_ram_size(void);

/* Needs ENET's clocks, and the memory locked. */
void mx8_lock_dma_masters(void);
void mx8_lock_domains(void);

/* Each reads one protection back from the hardware. */
bool mx8_memory_is_locked(void);
bool mx8_enet_is_locked(void);
bool mx8_controllers_are_locked(void);
bool mx8_dma_masters_are_locked(void);
bool mx8_domains_are_locked(void);
bool mx8_tick_is_secure(void);
bool mx8_secrets_are_locked(void);

/* Prints a line for each protection. Returns the missing CNA_PROTECT_* bits. */
uint32_t mx8_self_check(void);

/* Before each use of SNVS: Linux stops its clock, which it takes for unused. */
void mx8_snvs_clock_on(void);
void mx8_recall_update(struct cna_update_setup *setup);
/* Under the lock: insists on each word that Linux has kept out of SNVS. */
void mx8_keep_the_rest(void);

/* The boot loader's calls. After an error, no state has changed. */
#define MX8_BOOT_RESULTS 4U
int mx8_boot_call(uint32_t function, const struct cna_smc_args *args,
		  uint64_t results[MX8_BOOT_RESULTS]);

void mx8_update_start(void);

void mx8_ethernet_start_clocks(void);
void mx8_ethernet_start(uint32_t missing_protections);

void *mx8_linux_copy(void *to, const void *from, size_t size);

void mx8_set_core_controls(void);
void mx8_tick_setup(void);
void mx8_tick_start_core(void);
void mx8_tick_stop_core(void);
void mx8_tick_all_cores(void);

unsigned int mx8_cores_on(void);
/* Under the lock: stops Linux, by having every other core wait for it. */
void mx8_gather_cores(void);

#endif /* MX8_PRIVATE_H */
