/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <cna/monitor.h>
#include <cna/port.h>

#include "cna_counters.h"

void cna_count_event(enum cna_counter counter)
{
	cna_port_lock();
	cna_count(counter, 1U);
	cna_port_unlock();
}
