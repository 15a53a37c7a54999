/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* What one method and path does. */

#ifndef ROUTE_H
#define ROUTE_H

#include "exchange.h"
#include "http.h"

#define JSON_TYPE "application/json"

/* Takes a body of any size in pieces. Any status but 200 ends the request. */
struct sink {
	enum http_status (*open)(struct exchange *exchange,
				 const struct http_parser *head);
	enum http_status (*write)(struct exchange *exchange);
};

struct route {
	const char *path;
	enum http_method method;
	enum role role; /* the least that it takes */
	enum http_status (*handle)(struct exchange *exchange);
	const struct sink *sink;  /* NULL: handle() gets the whole body */
	const char *content_type; /* NULL: JSON */
};

#endif /* ROUTE_H */
