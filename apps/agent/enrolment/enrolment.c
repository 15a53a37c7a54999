/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "enrolment.h"

const struct duty enrolment_duty;
