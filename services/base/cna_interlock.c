/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "cna_interlock.h"

static uint32_t frames_left;

void cna_interlock_allow(uint32_t frames)
{
	frames_left = frames;
}

uint32_t cna_interlock_left(void)
{
	return frames_left;
}

void cna_interlock_spend(void)
{
	frames_left--;
}
