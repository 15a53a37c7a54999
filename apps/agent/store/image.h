/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The bytes of every part, at one time. */

#ifndef IMAGE_OF_PARTS_H
#define IMAGE_OF_PARTS_H

#include <stddef.h>

#include "part.h"

#define IMAGE_ALIGNMENT 8U
#define IMAGE_SIZE                                                     \
	(STORE_QUARANTINE_MAX + STORE_RULES_MAX + STORE_SETTINGS_MAX + \
	 STORE_IDENTITY_MAX + STORE_TRUST_MAX + STORE_IMAGE_KEYS_MAX + \
	 STORE_CLOCK_MAX + STORE_UPDATE_MAX + STORE_EVENTS_MAX +       \
	 (STORE_PARTS * IMAGE_ALIGNMENT))

/* In a set of parts. */
#define PART_BIT(part) (1U << (part))
#define ALL_PARTS      (PART_BIT(STORE_PARTS) - 1U)

struct image {
	size_t sizes[STORE_PARTS];
	uint8_t bytes[IMAGE_SIZE];
};

size_t image_capacity(enum store_part part);
/* Where it starts in the bytes. Its owner may take that for a struct. */
size_t image_offset(enum store_part part);

#endif /* IMAGE_OF_PARTS_H */
