/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The service's registers and memory, and how one slice runs. */

#ifndef SANDBOX_TASK_H
#define SANDBOX_TASK_H

#include <cna/sandbox_port.h>

/* Half of the 1 ms limit: the rest is for the call or tick that it runs in. */
#define SANDBOX_SLICE_US 500U

struct sandbox_task {
	const struct cna_sandbox_memory *memory;
	struct cna_sandbox_registers registers;
	struct cna_sandbox_registers caller; /* whose call the SDK answers */
};

enum sandbox_slice_end {
	SANDBOX_FINISHED_RUN,
	SANDBOX_TIME_UP,
	SANDBOX_OUT_OF_CALLS,
	SANDBOX_FAULTED
};

struct sandbox_slice {
	enum sandbox_slice_end end;
	uint64_t wanted_us; /* when it wants to go on */
	uint32_t exits;
	uint32_t bad_calls;
	bool send_refused;
};

/* Forgets the last life. */
void sandbox_task_reset(struct sandbox_task *task);
/* Adds a part to the slice. Call it without the lock. */
void sandbox_task_run(struct sandbox_task *task, uint32_t part_us,
		      struct sandbox_slice *slice);

/*
 * What the sandbox needs of the entry layer: the service's x0 for this call. It
 * runs without the lock, while the service is stopped.
 */
int64_t sandbox_call(const struct cna_sandbox_memory *memory, uint64_t number,
		     uint64_t x0, uint64_t x1);

#endif /* SANDBOX_TASK_H */
