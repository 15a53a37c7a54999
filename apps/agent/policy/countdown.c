/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <cna/device.h>

#include "countdown.h"

static uint64_t rtc_or(uint64_t fallback)
{
	struct cna_device device;

	return (cna_get_device(&device) == CNA_OK) ? device.rtc_seconds
						   : fallback;
}

struct countdown countdown_start(uint64_t seconds)
{
	return (struct countdown){ rtc_or(UINT64_MAX), seconds };
}

uint64_t countdown_elapsed(const struct countdown *countdown)
{
	uint64_t now = rtc_or(0U);

	/* It may have started at the very end of its first second. */
	return (now > countdown->since) ? (now - countdown->since - 1U) : 0U;
}

uint64_t countdown_left(const struct countdown *countdown)
{
	uint64_t elapsed = countdown_elapsed(countdown);

	return (elapsed < countdown->seconds) ? (countdown->seconds - elapsed)
					      : 0U;
}

bool countdown_revive(struct countdown *countdown)
{
	if (rtc_or(UINT64_MAX) >= countdown->since) {
		return false;
	}
	*countdown = countdown_start(countdown->seconds);
	return true;
}
