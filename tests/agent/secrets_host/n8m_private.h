/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#ifndef N8M_PRIVATE_H
#define N8M_PRIVATE_H

#include <cna/errors.h>

/* A firmware without updates. */
#define n8m_is_hold_boot()			 false
#define n8m_update_call(function, args, results) CNA_E_NOT_SUPPORTED

#endif /* N8M_PRIVATE_H */
