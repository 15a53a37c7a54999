/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* How two trust lists differ, in words for the event log. */

#ifndef TRUST_CHANGES_H
#define TRUST_CHANGES_H

#include "api/exchange.h"
#include "list.h"

/* Counts the differences, and notes them unless `exchange` is NULL. */
size_t changes_between(const struct trust_list *old,
		       const struct trust_list *new, struct exchange *exchange);

#endif /* TRUST_CHANGES_H */
