/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * One part of what G3 counts as a slice: whatever the service does, it runs,
 * under a timer, until it has finished, faulted or had its time.
 */

#include <cna/sandbox_abi.h>

#include "proof.h"
#include "sandbox_task.h"

/* Each starts from any registers, so more would show nothing new. */
#define EXITS_MAX	3U
#define EXITS_PER_SLICE 4096U

static const struct cna_sandbox_memory memory;
static struct sandbox_task task;

static enum {
	BEFORE,
	OPEN,
	OVER, /* the service may not be resumed */
	CLOSED
} stage;
static enum sandbox_slice_end end;
static struct cna_sandbox_registers at_exit;
static bool call_waits;
static uint32_t part_us;
static uint32_t earlier_exits;
static uint32_t exits;
static uint32_t calls;

void cna_port_sandbox_open(uint32_t slice_us)
{
	CHECK((stage == BEFORE) && (slice_us == part_us),
	      "a part is opened once, for the time that it was given");
	stage = OPEN;
}

static void end_as(enum sandbox_slice_end how)
{
	stage = OVER;
	end = how;
}

enum cna_sandbox_exit
cna_port_sandbox_resume(struct cna_sandbox_registers *registers)
{
	uint8_t why = nondet_u8();

	CHECK((stage == OPEN) && (registers == &task.registers),
	      "the service runs only while its slice lasts");
	HAVOC(at_exit);
	*registers = at_exit;
	call_waits = why == CNA_SANDBOX_CALL;
	if (why == CNA_SANDBOX_TIME_UP) {
		end_as(SANDBOX_TIME_UP);
	} else if (call_waits && (at_exit.x[8] == CNA_CALL_RUN_DONE)) {
		end_as(SANDBOX_FINISHED_RUN);
	} else if (!call_waits && (why != CNA_SANDBOX_DISTURBED)) {
		end_as(SANDBOX_FAULTED);
	}
	exits++;
	ASSUME((exits < EXITS_MAX) || (stage == OVER));
	return why;
}

void cna_port_sandbox_close(void)
{
	if (stage == OPEN) {
		CHECK(earlier_exits + exits >= EXITS_PER_SLICE,
		      "G3: nothing else cuts a slice short but 4096 exits");
		end = SANDBOX_OUT_OF_CALLS;
	}
	stage = CLOSED;
}

int64_t sandbox_call(const struct cna_sandbox_memory *of, uint64_t number,
		     uint64_t x0, uint64_t x1)
{
	CHECK((stage == OPEN) && call_waits && (of == &memory) &&
		      (number == at_exit.x[8]) && (x0 == at_exit.x[0]) &&
		      (x1 == at_exit.x[1]),
	      "a call is served once, as made, in the service's own memory");
	call_waits = false;
	calls++;
	return (int64_t)nondet_u64();
}

int64_t cna_port_sandbox_canary(void)
{
	return (int64_t)nondet_u64();
}

void prove_sandbox_slice(void)
{
	struct sandbox_slice slice;

	HAVOC(task);
	task.memory = &memory;
	if (nondet_flag()) {
		sandbox_task_reset(&task);
	}
	HAVOC(slice);
	ASSUME(slice.exits <= EXITS_PER_SLICE);
	earlier_exits = slice.exits;
	part_us = nondet_u32();
	sandbox_task_run(&task, part_us, &slice);

	CHECK(stage == CLOSED, "Linux gets its registers and the tick back");
	CHECK(slice.end == end, "the scheduler learns how the slice ended");
	CHECK(task.memory == &memory, "the service keeps to its own memory");

	COVER((calls == EXITS_MAX - 1U) && (end == SANDBOX_FINISHED_RUN),
	      "calls, then the end of a run");
	COVER(end == SANDBOX_OUT_OF_CALLS,
	      "the last exit that a slice may have");
	COVER((calls == 0U) && (exits == EXITS_MAX) && (end == SANDBOX_FAULTED),
	      "exits that need no answer, then a fault");
}
