/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#ifndef QUARANTINE_H
#define QUARANTINE_H

#include "report.h"
#include "exchange.h"

enum http_status quarantine_get(struct exchange *exchange);
enum http_status quarantine_put(struct exchange *exchange);

void quarantine_write(struct text *out, const char *key,
		      const struct report *report);

/* NULL if there is no quarantine. */
const char *quarantine_reason(const struct report *report);

/* False unless there is a quarantine that will end by itself. */
bool quarantine_seconds_left(const struct report *report, uint64_t *seconds);

#endif /* QUARANTINE_H */
