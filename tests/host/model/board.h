/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Cores, their timers, the lock and the interrupt: the rest of the port. */

#ifndef BOARD_H
#define BOARD_H

#include <cna/monitor.h>
#include <cna/smc.h>

#include "frame.h"

#define MIN_HZ	      100
#define MAX_HZ	      10000
/* Not 50, which would hide a mix-up of the two worlds. */
#define TRUSTED_SHARE 70
#define QUEUE_SLOTS   (CNA_QUEUE_KIB / 2)

#define CORES	   4U
#define FASTEST_US (1000000U / MAX_HZ)
#define SLOWEST_US (1000000U / MIN_HZ)
#define NEVER	   UINT64_MAX

extern struct board {
	struct cna_setup setup;
	uint64_t now_us;
	uint64_t timers[CORES];
	unsigned int core; /* that is executing */
	bool locked;
	uint64_t lock_wait_us; /* each time, for other cores */
	uint64_t lock_waits_us;
	bool irq_pending;
	bool wire_is_slow; /* board_run() sends nothing */
	bool nic_is_quick; /* it sends a frame at every port call */
	/* Linux's handler, if it is alive and has interrupts on. */
	void (*interrupt)(void);
	uint32_t boot_flags; /* a reset keeps them */
	bool flags_are_stuck;
	uint64_t result; /* x1 of the last call */
} board;

/* Leaves a default set-up, which a test may change before it boots. */
void board_power_on(void);
void board_use_addresses(const struct party *trusted);
bool board_boot(unsigned int cores);

/* Fires the earliest timer, with nothing else happening before it. */
void board_tick(void);
/* Lets time pass: the NIC sends, timers fire and Linux takes interrupts. */
void board_run(uint64_t us);
void board_take_interrupts(void);
bool board_irq(void);

int smc(uint32_t function, uint64_t x1, uint64_t x2, uint64_t x3, uint64_t x4);
/* These three must succeed. */
uint64_t counter(enum cna_counter which);
uint32_t reg_read(uint32_t offset);
void reg_write(uint32_t offset, uint32_t value);

/* For the port's own use, wherever the core touches the NIC or Linux. */
void board_port_call(void);

#endif /* BOARD_H */
