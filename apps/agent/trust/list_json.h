/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The trust list as /v1/trust has it. */

#ifndef TRUST_LIST_JSON_H
#define TRUST_LIST_JSON_H

#include "api/span.h"
#include "api/text.h"
#include "list.h"

/* Into an empty list. False, with a reason, unless the list is sound and the
 * store has room for it.
 */
bool list_read(struct span json, struct trust_list *list, struct text *reason);
void list_write(struct text *out, const struct trust_list *list);

/* A name as it is, or a key in hexadecimal. */
void list_write_value(struct text *out, struct revocation revocation);

#endif /* TRUST_LIST_JSON_H */
