/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* What a service needs beyond TF-A's C library. */

#include <stdlib.h>
#include <string.h>

/* A fault, so the monitor restarts the service. */
void abort(void)
{
	__builtin_trap();
}

char *strstr(const char *text, const char *part)
{
	size_t length = strlen(part);

	while (strncmp(text, part, length) != 0) {
		if (*text == '\0') {
			return NULL;
		}
		text++;
	}
	return (char *)text;
}
