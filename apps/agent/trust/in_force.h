/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The trust list that is in force, and how the store holds it. */

#ifndef TRUST_IN_FORCE_H
#define TRUST_IN_FORCE_H

#include "list.h"

void in_force_load(void);
const struct trust_list *in_force(void);

bool in_force_manifest_has(struct der ca);

/* Its CAs that are not the manifest's must be within LIST_ADDED_SIZE. */
void in_force_replace(const struct trust_list *list);

#endif /* TRUST_IN_FORCE_H */
