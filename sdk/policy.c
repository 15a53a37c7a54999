/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The calls of cna/manage.h about a policy. */

#include <string.h>

#include <cna/manage.h>

#include "own_memory.h"
#include "policy_check.h"
#include "policy_compile.h"

/* Too large for a small stack. */
static struct cna_rule_table table;

int cna_set_policy(const struct cna_policy *policy)
{
	if (!cna_may_read(policy, sizeof(*policy))) {
		return CNA_E_RANGE;
	}
	/* guard: policy-checked */
	if (cna_policy_is_valid(policy)) {
		cna_policy_compile(policy, &table);
	} else {
		/* The monitor refuses this, and counts it. */
		table.count = UINT32_MAX;
	}
	return cna_load_rules(&table);
}

int cna_get_policy(struct cna_policy *policy,
		   struct cna_rule_counters counters[CNA_RULES_MAX])
{
	if (!cna_may_write(policy, sizeof(*policy)) ||
	    !cna_may_write(counters, sizeof(table.counters))) {
		return CNA_E_RANGE;
	}
	(void)cna_read_rules(&table);
	cna_policy_decompile(&table, policy);
	(void)memcpy(counters, table.counters, sizeof(table.counters));
	return CNA_OK;
}
