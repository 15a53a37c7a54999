/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#ifndef STATUS_H
#define STATUS_H

#include "exchange.h"

enum http_status status_get(struct exchange *exchange);

#endif /* STATUS_H */
