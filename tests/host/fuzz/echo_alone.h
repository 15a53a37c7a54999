/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The echo service with no monitor: one frame in, and at most one out. */

#ifndef ECHO_ALONE_H
#define ECHO_ALONE_H

#include <cna/service.h>

#include "frame.h"

/*
 * The service's buffer holds the stale byte beyond the request. The answer's
 * length is 0 if there is none.
 */
void echo_alone(const struct cna_endpoint *self, const struct frame *request,
		uint8_t stale, struct frame *answer);

#endif /* ECHO_ALONE_H */
