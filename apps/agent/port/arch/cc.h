/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* lwIP's view of the compiler and the C library. */

#ifndef ARCH_CC_H
#define ARCH_CC_H

#include <limits.h>
#include <stdint.h>
#include <stdio.h> /* ssize_t */
#include <stdlib.h>

#define LWIP_NO_CTYPE_H	 1
#define LWIP_NO_UNISTD_H 1

/* Without it, lwIP defines an ssize_t of its own. */
#ifndef SSIZE_MAX
#define SSIZE_MAX LONG_MAX
#endif

#define LWIP_PLATFORM_DIAG(message)
/* The monitor restarts a service that faults, and counts it. */
#define LWIP_PLATFORM_ASSERT(message) abort()

#define lwip_htons(value) __builtin_bswap16(value)
#define lwip_htonl(value) __builtin_bswap32(value)

uint32_t random_u32(void);
#define LWIP_RAND() random_u32()

/* For netif_find(), which is compiled but never linked. */
#define atoi(text) ((int)strtol(text, NULL, 10))

#endif /* ARCH_CC_H */
