/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Mbed TLS's X.509 writer needs it, and TF-A's C library has none. */

#include <string.h>

#include "tls_options.h"

#if !__STDC_HOSTED__
char *strncpy(char *to, const char *from, size_t size)
{
	size_t length = strnlen(from, size);

	(void)memset(&to[length], 0, size - length);
	return memcpy(to, from, length);
}
#endif
