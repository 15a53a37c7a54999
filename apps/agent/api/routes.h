/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Finds the routes. docs/reference/agent.md is their manual. */

#ifndef ROUTES_H
#define ROUTES_H

#include "route.h"

/* NULL if there is none. HEAD has the routes of GET. */
const struct route *route_find(const char *path, enum http_method method);

/* Says why a request has no route, as a 404 or a 405. */
enum http_status route_explain(const char *path, struct text *reason);

/* Adds a list like an Allow header's. */
void route_list_methods(const char *path, struct text *out);

#endif /* ROUTES_H */
