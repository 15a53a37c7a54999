/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <stdio.h>
#include <stdlib.h>

#include "harness.h"

#define TESTS_MAX   512U
#define USAGE_ERROR 2

struct body {
	void (*run)(void);
};

static struct CMUnitTest tests[TESTS_MAX];
static struct body bodies[TESTS_MAX];
static size_t count;

void violation(const char *format, ...)
{
	char text[256];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	fail_msg("%s", text);
	abort();
}

static void run(void **state)
{
	const struct body *body = *state;

	before_each_test();
	body->run();
}

void harness_add(const char *name, void (*body)(void))
{
	if (count == TESTS_MAX) {
		abort();
	}
	bodies[count].run = body;
	tests[count] = (struct CMUnitTest){ .name = name,
					    .test_func = run,
					    .initial_state = &bodies[count] };
	count++;
}

static int run_some(const char *program, size_t first, size_t number)
{
	int failed = _cmocka_run_group_tests(program, &tests[first], number,
					     NULL, NULL);

	return failed == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
	if (argc == 1) {
		return run_some(argv[0], 0, count);
	}
	for (size_t i = 0; argc == 2 && i < count; i++) {
		if (strcmp(tests[i].name, argv[1]) == 0) {
			return run_some(argv[0], i, 1);
		}
	}
	fprintf(stderr, "usage: %s [TEST], where TEST is one of:\n", argv[0]);
	for (size_t i = 0; i < count; i++) {
		fprintf(stderr, "  %s\n", tests[i].name);
	}
	return USAGE_ERROR;
}
