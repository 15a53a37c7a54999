/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The names of the monitor's counters and protections, in status and metrics.
 */

#ifndef COUNTERS_H
#define COUNTERS_H

#include <stdint.h>

#include <cna/manage.h>

#include "text.h"

enum counter_group {
	GROUP_LINUX,
	GROUP_TRUSTED,
	GROUP_REFUSALS,
	GROUP_SERVICE,
	GROUP_MONITOR,
	GROUPS
};

struct counter {
	enum cna_counter index;
	enum counter_group group;
	const char *name;
	const char *help; /* none for refusals, which share a metric */
};

struct protection {
	uint32_t bit;
	const char *name;
};

extern const char *const counter_group_names[GROUPS];

extern const struct counter counters[];
extern const size_t counter_rows;

/* They end with a NULL name. */
extern const struct protection protections[];

/* Adds the counter's value, in the unit that its name says. */
void counter_write(struct text *out, const struct counter *counter,
		   const struct cna_status *status);

#endif /* COUNTERS_H */
