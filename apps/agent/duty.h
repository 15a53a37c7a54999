/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* One feature of the agent. Any member may be left out. */

#ifndef DUTY_H
#define DUTY_H

#include "api/parts.h"

struct duty {
	struct api_part api;
	/* Once in each life, with lwIP up, whether or not secrets ever come. */
	void (*init)(void);
	/* Then, once they have, and the store has left STORE_LOADING. */
	void (*start)(void);
	/* In each run from then on. Returns as cna_service_run() does. */
	uint64_t (*run)(uint64_t now_us);
	/* Likewise, each message of this topic. It is hostile. */
	uint8_t topic;
	void (*take_message)(const uint8_t *message, size_t length);
	/* It takes them from init() on, so that it misses none. */
	bool listens_early;
};

/* For the initializer of a duty's api. */
#define DUTY_ROUTES(table) .routes = (table), .route_count = COUNT_OF(table)

#endif /* DUTY_H */
