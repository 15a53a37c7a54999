/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#ifndef PLATFORM_DEF_H
#define PLATFORM_DEF_H

#include <stdint.h>

/* The test fills these registers in. */
__attribute__((weak)) uint32_t ocotp[0x800];
#define IMX_OCOTP_BASE ((uintptr_t)ocotp)

#endif /* PLATFORM_DEF_H */
