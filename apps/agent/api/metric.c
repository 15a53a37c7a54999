/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <inttypes.h>

#include "metric.h"

void metric_declare(struct text *out, const char *name, const char *type,
		    const char *help)
{
	text_add(out, "# HELP cna_%s %s\n# TYPE cna_%s %s\n", name, help, name,
		 type);
}

void metric_gauge(struct text *out, const char *name, const char *help,
		  uint64_t value)
{
	metric_declare(out, name, "gauge", help);
	text_add(out, "cna_%s %" PRIu64 "\n", name, value);
}

void metric_counter(struct text *out, const char *name, const char *help,
		    uint64_t value)
{
	metric_declare(out, name, "counter", help);
	text_add(out, "cna_%s %" PRIu64 "\n", name, value);
}
