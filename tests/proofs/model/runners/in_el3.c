/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* A service in EL3. Its runner has no state, and every turn is a run. */

#include "model/model.h"

uint64_t cna_service_run(void)
{
	schedule_service_runs();
	return nondet_u64();
}

void runner_state(enum visit visit)
{
}

void runner_note_lock(void)
{
}

bool runner_earns_allowance(void)
{
	return true;
}

void runner_release(void)
{
}

void runner_invariant(enum role role)
{
}
