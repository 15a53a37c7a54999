/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Lets one operator update the device at a time. */

#ifndef CLAIM_H
#define CLAIM_H

#include "duty.h"

extern const struct duty claim_duty;

#endif /* CLAIM_H */
