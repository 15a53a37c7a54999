/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "parts.h"

static const struct api_part *const none[] = { NULL };
static const struct api_part *const *parts = none;

void parts_init(const struct api_part *const *list)
{
	parts = list;
}

const struct api_part *const *parts_list(void)
{
	return parts;
}
