/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* PUT /v1/image, whose body goes to the monitor as it arrives. */

#ifndef IMAGE_H
#define IMAGE_H

#include "exchange.h"
#include "http.h"

/* Judges the head. If it passes, no earlier request writes again. */
enum http_status image_open(struct exchange *exchange,
			    const struct http_parser *head);

/* The exchange's body is the next piece. */
enum http_status image_write(struct exchange *exchange);

/* Follows the last piece at once. */
enum http_status image_finish(struct exchange *exchange);

#endif /* IMAGE_H */
