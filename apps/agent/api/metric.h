/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* One metric in Prometheus's text format. Its name gains "cna_". */

#ifndef METRIC_H
#define METRIC_H

#include "text.h"

/* For one with labels, whose lines the caller adds. */
void metric_declare(struct text *out, const char *name, const char *type,
		    const char *help);

void metric_gauge(struct text *out, const char *name, const char *help,
		  uint64_t value);
void metric_counter(struct text *out, const char *name, const char *help,
		    uint64_t value);

#endif /* METRIC_H */
