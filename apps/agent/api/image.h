/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* PUT /v1/image and /v1/firmware, whose body is staged as it arrives. */

#ifndef IMAGE_H
#define IMAGE_H

#include <cna/update.h>

#include "exchange.h"
#include "http.h"

/* How the event log's entry for one starts. */
#define IMAGE_FIRMWARE_NOTE "uploaded a firmware"

/* Each judges the head. If it passes, no earlier request writes again. */
enum http_status image_open(struct exchange *exchange,
			    const struct http_parser *head);
enum http_status image_open_firmware(struct exchange *exchange,
				     const struct http_parser *head);

/* The exchange's body is the next piece. */
enum http_status image_write(struct exchange *exchange);

/* Follows the last piece at once. */
enum http_status image_finish(struct exchange *exchange);

/* True if every byte of the upload came by PUT /v1/firmware. */
bool image_is_firmware(const struct cna_upload *upload);

#endif /* IMAGE_H */
