/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Of Mbed TLS, EL3 has HMAC-SHA256 and nothing else. */

#ifndef MX8_MBEDTLS_CONFIG_H
#define MX8_MBEDTLS_CONFIG_H

#include <stddef.h>

#define MBEDTLS_MD_C
#define MBEDTLS_SHA256_C
#define MBEDTLS_SHA256_SMALLER

#define MBEDTLS_PLATFORM_C
#define MBEDTLS_PLATFORM_MEMORY
#define MBEDTLS_PLATFORM_NO_STD_FUNCTIONS
#define MBEDTLS_PLATFORM_CALLOC_MACRO mx8_hmac_calloc
/* Mbed TLS has wiped the block, and the next HMAC starts afresh. */
#define MBEDTLS_PLATFORM_FREE_MACRO   (void)

void *mx8_hmac_calloc(size_t count, size_t size);

#endif /* MX8_MBEDTLS_CONFIG_H */
