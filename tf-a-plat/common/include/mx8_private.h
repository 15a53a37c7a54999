/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#ifndef MX8_PRIVATE_H
#define MX8_PRIVATE_H

#include <cdefs.h>

#include <cna/device.h>
#include <cna/monitor.h>
#include <cna/update_port.h>

#define MX8_US_PER_SECOND 1000000U

/* Only echo, which is kind 0, runs outside the sandbox. */
#define MX8_IS_MANAGED (CNA_SERVICE_KIND != 0)

/* The answer to IMX_SIP_GET_SOC_INFO. */
extern uint32_t mx8_soc_info;

/* From its shadow: Linux 5.10's imx-ocotp.c. Linux can stop OCOTP's clock. */
#define MX8_FUSE(n)	 mmio_read_32(IMX_OCOTP_BASE + 0x400U + (0x10U * (n)))
#define MX8_FUSE_PAIR(n) (MX8_FUSE(n) | ((uint64_t)MX8_FUSE((n) + 1U) << 32))

/* Before the MMU is on. */
void mx8_lock_peripherals(void);
void mx8_update_early_setup(void);
void mx8_lock_memory(void);

/* In a hold, the normal world's RAM ends where the staging area starts. */
bool mx8_is_hold_boot(void);
uint32_t mx8_normal_ram_size(void);

/* Needs ENET's clocks, and the memory locked. */
void mx8_lock_dma_masters(void);
/* The GIC and the watchdog get the oscillator, which Linux cannot stop alone.
 */
void mx8_clocks_leave_plls(void);
/* After the last change to a root, and before the domains are locked. */
void mx8_lock_clocks(void);
/* For before the holds, and for a part on which the self-check misses them. */
void mx8_open_gate(uintptr_t gate);
void mx8_lock_domains(void);

/* Each reads one protection back from the hardware. */
bool mx8_memory_is_locked(void);
bool mx8_enet_is_locked(void);
bool mx8_controllers_are_locked(void);
bool mx8_dma_masters_are_locked(void);
bool mx8_domains_are_locked(void);
bool mx8_tick_is_secure(void);
bool mx8_secrets_are_locked(void);
bool mx8_clocks_are_locked(void);
bool mx8_pads_are_locked(void);
bool mx8_watchdog_is_locked(void);
bool mx8_watchdog_is_ours(void);

/* Prints a line for each protection. Returns the missing CNA_PROTECT_* bits. */
uint32_t mx8_self_check(void);

/* Before the lock is first taken. */
void mx8_plls_setup(void);
/* Undoes Linux's changes to so many of mx8_soc_plls. It takes no lock. */
void mx8_plls_keep(size_t registers);
/* Also counts the repairs, for which it takes the lock. */
void mx8_plls_tick(void);
void mx8_plls_before_linux_frames(void);
void mx8_close_anatop(void);

/* CNA_BOOT_SET_PAD. */
int mx8_set_pad(uint64_t offset, uint64_t value);

void mx8_watchdog_setup(void);
void mx8_watchdog_feed(void);
int mx8_linux_watchdog_call(uint32_t operation, uint32_t argument,
			    uint64_t results[2]);
bool mx8_linux_watchdog_has_run_out(void);

/* Starts the RTC, and recalls the note and the cause of this boot. */
void mx8_kept_setup(void);
/* For the next boot to recall. Once a second core runs, under the lock. */
void mx8_keep_cause(enum cna_boot_cause cause);
/* Takes the lock, for good. */
void __dead2 mx8_reset_board(enum cna_boot_cause cause);

void mx8_recall_update(struct cna_update_setup *setup);

/* The boot loader's calls. After an error, no state has changed. */
#define MX8_BOOT_RESULTS 4U
int mx8_boot_call(uint32_t function, const struct cna_smc_args *args,
		  uint64_t results[MX8_BOOT_RESULTS]);

void mx8_update_start(void);

void mx8_ethernet_start_clocks(void);
void mx8_ethernet_start(uint32_t missing_protections);
void mx8_ethernet_describe(struct cna_device *device);

void *mx8_linux_copy(void *to, const void *from, size_t size);

void mx8_set_core_controls(void);
void mx8_tick_setup(void);
void mx8_tick_start_core(void);
void mx8_tick_stop_core(void);
void mx8_tick_all_cores(void);
/* Every core leaves Linux, and only ticks until the next reset. */
void __dead2 mx8_tick_without_linux(void);

#endif /* MX8_PRIVATE_H */
