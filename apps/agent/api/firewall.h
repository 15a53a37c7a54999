/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#ifndef FIREWALL_H
#define FIREWALL_H

#include "exchange.h"

enum http_status firewall_get(struct exchange *exchange);
enum http_status firewall_put(struct exchange *exchange);

#endif /* FIREWALL_H */
