/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#ifndef MX8_PRIVATE_H
#define MX8_PRIVATE_H

#include <cna/errors.h>

/* A firmware without updates. */
#define mx8_is_hold_boot()			 false
#define mx8_update_call(function, args, results) CNA_E_NOT_SUPPORTED

#endif /* MX8_PRIVATE_H */
