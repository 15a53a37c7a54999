/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#ifndef METRICS_H
#define METRICS_H

#include "exchange.h"

enum http_status metrics_get(struct exchange *exchange);

#endif /* METRICS_H */
