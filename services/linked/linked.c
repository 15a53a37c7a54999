/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The runner of a service that is linked into EL3, as in the paper. */

#include <cna/port.h>

#include "cna_counters.h"
#include "cna_interlock.h"
#include "t_run.h"

void t_runner_init(void)
{
}

struct t_turn t_runner_take_turn(uint64_t tick_us)
{
	struct t_turn turn = { .holds_linux = false };

	(void)tick_us;
	t_run_begin();
	cna_interlock_allow(CNA_FRAMES_PER_RUN);
	cna_count(CNA_COUNT_SERVICE_RUNS, 1U);

	cna_port_unlock();
	turn.wanted_us = cna_service_run();
	cna_port_lock();
	return turn;
}
