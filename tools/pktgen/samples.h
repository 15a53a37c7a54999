/* SPDX-License-Identifier: BSD-3-Clause */

/* Every measured value, kept so that percentiles are exact. */

#ifndef SAMPLES_H
#define SAMPLES_H

#include <stddef.h>
#include <stdint.h>

/* Start it as all zeros, and free() its values at the end. */
struct samples {
	uint64_t *values;
	size_t count;
	size_t capacity;
};

void samples_add(struct samples *samples, uint64_t value);
void samples_sort(struct samples *samples);
/* Of sorted samples, by nearest rank. NaN if there are none. */
double samples_percentile(const struct samples *samples, unsigned int percent);

#endif /* SAMPLES_H */
