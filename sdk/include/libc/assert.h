/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* In place of TF-A's, which prints. A failed assertion is a fault. */

#ifndef SDK_ASSERT_H
#define SDK_ASSERT_H

#include <cdefs.h>

#define assert(condition) ((condition) ? (void)0 : __builtin_trap())
#define static_assert _Static_assert

#endif /* SDK_ASSERT_H */
