/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <cna/sandbox_abi.h>
#include <cna/service.h>

#include "sandbox_task.h"

/* Ends a slice even if its timer has stopped, provided that it makes calls. */
#define EXITS_PER_SLICE 4096U
#define CALL_REGISTER	8U

/* The code is in the image, which nothing can write. It sets up its own RAM. */
void sandbox_task_reset(struct sandbox_task *task)
{
	*task = (struct sandbox_task){ .memory = task->memory };
	task->registers.pc = CNA_SANDBOX_IMAGE_BASE;
}

static void serve_call(struct sandbox_task *task, struct sandbox_slice *slice)
{
	uint64_t *x = task->registers.x;
	uint64_t number = x[CALL_REGISTER];
	int64_t result = (int64_t)x[0];

	switch (number) {
	case CNA_CALL_SET_POLICY:
	case CNA_CALL_GET_POLICY:
	case CNA_CALL_UPDATE_STATUS:
	case CNA_CALL_UPDATE_BEGIN:
	case CNA_CALL_UPDATE_WRITE:
	case CNA_CALL_UPDATE_SUBMIT:
		task->caller = task->registers;
		task->registers.pc = CNA_SANDBOX_CALL_ENTRY;
		x[3] = number;
		return;
	case CNA_CALL_RETURN:
		task->registers = task->caller;
		break;
	case CNA_CALL_GET_CANARY:
		result = cna_port_sandbox_canary();
		break;
	default:
		result = sandbox_call(task->memory, number, x[0], x[1]);
		if ((result == CNA_E_RANGE) ||
		    (result == CNA_E_NOT_SUPPORTED)) {
			slice->bad_calls++;
		} else if ((result == CNA_E_AGAIN) &&
			   (number == CNA_CALL_SEND)) {
			slice->send_refused = true;
		}
		break;
	}
	x[0] = (uint64_t)result;
}

static enum sandbox_slice_end execute(struct sandbox_task *task,
				      struct sandbox_slice *slice)
{
	const uint64_t *x = task->registers.x;

	for (; slice->exits < EXITS_PER_SLICE; slice->exits++) {
		switch (cna_port_sandbox_resume(&task->registers)) {
		case CNA_SANDBOX_CALL:
			if (x[CALL_REGISTER] == CNA_CALL_RUN_DONE) {
				slice->wanted_us = x[0];
				return SANDBOX_FINISHED_RUN;
			}
			serve_call(task, slice);
			break;
		case CNA_SANDBOX_DISTURBED:
			break;
		case CNA_SANDBOX_TIME_UP:
			return SANDBOX_TIME_UP;
		default:
			return SANDBOX_FAULTED;
		}
	}
	return SANDBOX_OUT_OF_CALLS;
}

void sandbox_task_run(struct sandbox_task *task, uint32_t part_us,
		      struct sandbox_slice *slice)
{
	cna_port_sandbox_open(part_us);
	slice->end = execute(task, slice);
	/* guard: slice-closed */
	cna_port_sandbox_close();
}
