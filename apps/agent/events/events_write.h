/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* GET /v1/events. */

#ifndef EVENTS_WRITE_H
#define EVENTS_WRITE_H

#include "api/exchange.h"

enum http_status events_get(struct exchange *exchange);

#endif /* EVENTS_WRITE_H */
