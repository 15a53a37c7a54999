/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Whose certificates count. */

#ifndef TRUST_H
#define TRUST_H

#include "duty.h"

extern const struct duty trust_duty;

#endif /* TRUST_H */
