/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "keeper.h"

static const struct keeper *the_keeper;

void keeper_init(const struct keeper *keeper)
{
	the_keeper = keeper;
}

const struct keeper *keeper_get(void)
{
	return the_keeper;
}
