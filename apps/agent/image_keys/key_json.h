/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The image keys as JSON: docs/reference/image-keys.md. */

#ifndef KEY_JSON_H
#define KEY_JSON_H

#include "api/span.h"
#include "api/text.h"
#include "image_keys/key_list.h"

/* Replaces all that an admin may set. A failure leaves the list half done. */
bool key_json_read(struct key_list *list, struct span json,
		   struct text *reason);
void key_json_write(struct text *out, const struct key_list *list);
/* The status's member. */
void key_json_summarize(struct text *out, const struct key_list *list);

#endif /* KEY_JSON_H */
