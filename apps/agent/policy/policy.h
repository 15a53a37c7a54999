/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The rules and the quarantine, across resets and power cuts. */

#ifndef POLICY_H
#define POLICY_H

#include "duty.h"

extern const struct duty policy_duty;

/* True while Linux is quarantined for a lost change, or a damaged store. */
bool policy_is_in_doubt(void);

/* One function, to be called whenever an operator orders a quarantine. */
void policy_on_order(void (*listener)(void));

#endif /* POLICY_H */
