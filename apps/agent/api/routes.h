/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* What each method and path does. docs/reference/agent.md is the manual. */

#ifndef ROUTES_H
#define ROUTES_H

#include "exchange.h"
#include "http.h"
#include "text.h"

/* Takes a body of any size in pieces. Any status but 200 ends the request. */
struct sink {
	enum http_status (*open)(struct exchange *exchange,
				 const struct http_parser *head);
	enum http_status (*write)(struct exchange *exchange);
};

struct route {
	const char *path;
	enum http_method method;
	const char *content_type;
	enum http_status (*handle)(struct exchange *exchange);
	const struct sink *sink; /* NULL: handle() gets the whole body */
};

/* NULL if there is none. HEAD has the routes of GET. */
const struct route *route_find(const char *path, enum http_method method);

/* Says why a request has no route, as a 404 or a 405. */
enum http_status route_explain(const char *path, struct text *reason);

/* Adds a list like an Allow header's. */
void route_list_methods(const char *path, struct text *out);

#endif /* ROUTES_H */
