// SPDX-License-Identifier: GPL-2.0-only
/*
 * Results go to the console as kernel messages. Nothing else can cut into one,
 * and no process has to be started to fetch them, which is slow when emulated.
 */

#include <linux/kernel.h>
#include <linux/printk.h>

#include "rogue.h"

/* The most that one rogue_print() may add. */
#define PIECE_MAX 80

void rogue_flush(struct rogue_output *out)
{
	/* The level that no console setting hides. */
	pr_emerg("rogue <%.*s>\n", out->used, out->text);
	out->used = 0;
}

void rogue_print(struct rogue_output *out, const char *format, ...)
{
	va_list args;

	if (!out)
		return;
	if (out->used + PIECE_MAX > sizeof(out->text))
		rogue_flush(out);

	va_start(args, format);
	out->used += vscnprintf(out->text + out->used, PIECE_MAX, format, args);
	va_end(args);
}
