/* SPDX-License-Identifier: BSD-3-Clause */

#ifndef FAIL_H
#define FAIL_H

/* Print "pktgen: message" and exit: 2 for bad arguments, 1 for the rest. */
_Noreturn void fail_usage(const char *format, ...)
	__attribute__((format(printf, 1, 2)));
_Noreturn void fail(const char *format, ...)
	__attribute__((format(printf, 1, 2)));

/* Returns its argument, unless that says that memory ran out. */
void *fail_if_null(void *memory);

#endif /* FAIL_H */
