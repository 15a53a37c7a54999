/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Between the rules that a service writes and those that the monitor runs. */

#ifndef POLICY_COMPILE_H
#define POLICY_COMPILE_H

#include <cna/policy.h>

/* The policy is valid. Counters start at zero, and rate limits at a burst. */
void cna_policy_compile(const struct cna_policy *policy,
			struct cna_rule_table *table);
/* The policy that compiles to this table. */
void cna_policy_decompile(const struct cna_rule_table *table,
			  struct cna_policy *policy);

#endif /* POLICY_COMPILE_H */
