/* SPDX-License-Identifier: BSD-3-Clause */

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "fail.h"

#define EXIT_USAGE 2

void fail_usage(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	fputs("pktgen: ", stderr);
	vfprintf(stderr, format, arguments);
	fputs("\nSee pktgen --help.\n", stderr);
	va_end(arguments);
	exit(EXIT_USAGE);
}

void fail(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	fputs("pktgen: ", stderr);
	vfprintf(stderr, format, arguments);
	fputs("\n", stderr);
	va_end(arguments);
	exit(EXIT_FAILURE);
}

void *fail_if_null(void *memory)
{
	if (memory == NULL) {
		fail("out of memory");
	}
	return memory;
}
