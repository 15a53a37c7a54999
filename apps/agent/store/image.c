/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "image.h"

size_t image_capacity(enum store_part part)
{
	static const size_t capacities[STORE_PARTS] = {
		[STORE_QUARANTINE] = STORE_QUARANTINE_MAX,
		[STORE_RULES] = STORE_RULES_MAX,
		[STORE_SETTINGS] = STORE_SETTINGS_MAX,
		[STORE_IDENTITY] = STORE_IDENTITY_MAX,
		[STORE_TRUST] = STORE_TRUST_MAX,
		[STORE_IMAGE_KEYS] = STORE_IMAGE_KEYS_MAX,
		[STORE_CLOCK] = STORE_CLOCK_MAX,
		[STORE_UPDATE] = STORE_UPDATE_MAX,
		[STORE_EVENTS] = STORE_EVENTS_MAX,
	};

	return capacities[part];
}

size_t image_offset(enum store_part part)
{
	size_t offset = 0U;

	for (enum store_part i = 0; i < part; i++) {
		offset += image_capacity(i) + IMAGE_ALIGNMENT - 1U;
		offset -= offset % IMAGE_ALIGNMENT;
	}
	return offset;
}
