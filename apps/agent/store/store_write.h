/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* How the store stands, as JSON and as metrics. */

#ifndef STORE_WRITE_H
#define STORE_WRITE_H

#include "api/exchange.h"

enum http_status store_describe(struct exchange *exchange);
void store_write_unstored(struct text *out);
void store_write_status(struct text *out);
void store_write_metrics(struct text *out);

#endif /* STORE_WRITE_H */
