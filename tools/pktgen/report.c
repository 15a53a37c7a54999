/* SPDX-License-Identifier: BSD-3-Clause */

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "fail.h"
#include "report.h"

#define REPORT_VERSION 1
#define VALUE_SIZE     64

static bool as_json;

static void report_value(const char *key, const char *value,
			 const char *meaning)
{
	if (as_json) {
		printf(", \"%s\": %s", key, value);
	} else {
		printf("%-13s %17s  %s\n", key, value, meaning);
	}
}

void report_begin(const char *mode, bool json)
{
	as_json = json;
	if (as_json) {
		printf("{\"version\": %d, \"mode\": \"%s\"", REPORT_VERSION,
		       mode);
	}
}

void report_count(const char *key, uint64_t value, const char *meaning)
{
	char text[VALUE_SIZE];

	snprintf(text, sizeof(text), "%" PRIu64, value);
	report_value(key, text, meaning);
}

void report_real(const char *key, double value, const char *meaning)
{
	const char *unknown = as_json ? "null" : "n/a";
	char text[VALUE_SIZE];

	snprintf(text, sizeof(text), "%.6f", value);
	report_value(key, isfinite(value) ? text : unknown, meaning);
}

void report_end(void)
{
	if (as_json) {
		puts("}");
	}
	if (fflush(stdout) != 0 || ferror(stdout) != 0) {
		fail("cannot write the results: %s", strerror(errno));
	}
}
