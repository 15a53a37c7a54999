// SPDX-License-Identifier: GPL-2.0+

#include <stdarg.h>
#include <stdio.h>
#include <vsprintf.h>
#include <linux/string.h>

#include "result.h"

bool result_set(struct result *result, enum cna_update_code code,
		const char *fmt, ...)
{
	struct result new = { .code = code };
	va_list args;
	char *c;

	va_start(args, fmt);
	vsnprintf(new.reason, sizeof(new.reason), fmt, args);
	va_end(args);

	for (c = new.reason; *c; c++) {
		if (*c < ' ' || *c > '~')
			*c = '?';
	}
	*result = new;

	return false;
}
