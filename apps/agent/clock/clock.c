/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "clock.h"

const struct duty clock_duty;

bool clock_now(uint64_t *seconds)
{
	*seconds = 0U;
	return false;
}
