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

#endif /* POLICY_H */
