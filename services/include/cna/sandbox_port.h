/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* What the sandbox needs from a platform, beyond cna/port.h. */

#ifndef CNA_SANDBOX_PORT_H
#define CNA_SANDBOX_PORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The service's memory, where the monitor sees it. */
struct cna_sandbox_memory {
	const uint8_t *image; /* code, constants and the initial data */
	size_t read_only_size;
	uint8_t *ram;
	size_t ram_size;
};

/* All of a service's state that is not in its memory. */
struct cna_sandbox_registers {
	uint64_t x[31];
	uint64_t sp;
	uint64_t pc;
	uint64_t flags;
	uint64_t thread;
};

enum cna_sandbox_exit {
	CNA_SANDBOX_CALL,
	CNA_SANDBOX_FAULT,
	CNA_SANDBOX_TIME_UP,
	CNA_SANDBOX_DISTURBED, /* by nothing that concerns the service */
};

/* Maps what cna/sandbox_abi.h lists, and nothing else, for the service. */
const struct cna_sandbox_memory *cna_port_sandbox_init(void);

/* Whether this core's timer would end a slice that started now. */
bool cna_port_timer_works(void);

/* The result of CNA_CALL_GET_CANARY. */
int64_t cna_port_sandbox_canary(void);

/* How long this core has waited in cna_port_lock(), since the start. */
uint64_t cna_port_lock_waits_us(void);

/*
 * A slice, or a part of one, is open, any number of resumes, then close, all on
 * one core and without the lock. Close puts back the normal world's registers
 * and the tick.
 */
void cna_port_sandbox_open(uint32_t slice_us);
enum cna_sandbox_exit
cna_port_sandbox_resume(struct cna_sandbox_registers *registers);
void cna_port_sandbox_close(void);

#endif /* CNA_SANDBOX_PORT_H */
