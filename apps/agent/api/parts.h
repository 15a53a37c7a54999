/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* What the agent's duties add to the HTTP server. */

#ifndef PARTS_H
#define PARTS_H

#include "route.h"

/* Any member may be NULL. The routes of one path stand together. */
struct api_part {
	const struct route *routes;
	size_t route_count;
	/* Adds members to the status's object. */
	void (*write_status)(struct text *out);
	void (*write_metrics)(struct text *out);
};

/* The list ends with NULL, and must last. */
void parts_init(const struct api_part *const *list);

/* Ends with NULL. */
const struct api_part *const *parts_list(void);

#endif /* PARTS_H */
