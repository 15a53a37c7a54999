/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "tally.h"

static uint64_t counts[TALLIES];

void tally_count(enum tally tally)
{
	counts[tally]++;
}

uint64_t tally_get(enum tally tally)
{
	return counts[tally];
}
