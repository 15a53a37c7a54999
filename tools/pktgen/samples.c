/* SPDX-License-Identifier: BSD-3-Clause */

#include <math.h>
#include <stdlib.h>

#include "fail.h"
#include "samples.h"

void samples_add(struct samples *samples, uint64_t value)
{
	if (samples->count == samples->capacity) {
		samples->capacity = 2U * samples->capacity + 1024U;
		samples->values = fail_if_null(reallocarray(
			samples->values, samples->capacity, sizeof(value)));
	}
	samples->values[samples->count++] = value;
}

static int compare(const void *left, const void *right)
{
	uint64_t a = *(const uint64_t *)left;
	uint64_t b = *(const uint64_t *)right;

	return (a > b) - (a < b);
}

void samples_sort(struct samples *samples)
{
	if (samples->count > 0U) {
		qsort(samples->values, samples->count, sizeof(uint64_t),
		      compare);
	}
}

double samples_percentile(const struct samples *samples, unsigned int percent)
{
	size_t rank = (samples->count * percent + 99U) / 100U;

	if (samples->count == 0U) {
		return NAN;
	}
	return (double)samples->values[rank > 0U ? rank - 1U : 0U];
}
