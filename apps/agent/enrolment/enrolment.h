/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The device's name, certificate and settings. */

#ifndef ENROLMENT_H
#define ENROLMENT_H

#include "duty.h"

extern const struct duty enrolment_duty;

#endif /* ENROLMENT_H */
