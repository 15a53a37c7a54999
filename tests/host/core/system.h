/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Each test starts with four cores booted, a gigabit link, and Linux's driver
 * started. Linux takes interrupts only if the test lets it.
 */

#ifndef SYSTEM_H
#define SYSTEM_H

#include "driver.h"
#include "harness.h"
#include "linux_ram.h"
#include "service.h"

/* The documented sizes. Taking them from the core would hide a change. */
#define BATCH	  32U
#define RX_RING	  512U
#define TX_RING	  256U
#define TX_WINDOW 192U
#define BACKLOG	  256U

/* After board_power_on(): the first stops before Linux's first instruction. */
void boot_firmware(void);
void boot_system(void);

/* Linux takes its interrupts until all is quiet. No frame may be missing. */
void settle(void);

void queue_linux_frames(unsigned int count, size_t length);
void arrive_for_linux(unsigned int count);
void arrive_for_service(unsigned int count);
/* Leaves the service stalled. */
void fill_trusted_queue(void);
void clear_interrupts(void);

/* The call gives this error, counts it, and changes nothing else. */
void assert_refused(enum cna_result error, uint32_t function,
		    struct cna_smc_args args);

#endif /* SYSTEM_H */
