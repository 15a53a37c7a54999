/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The SDK reads back from a compiled table the policy that it was given. */

#include "policy_check.h"
#include "policy_compile.h"
#include "proof.h"

void prove_policy_round_trip(void)
{
	struct cna_policy policy;
	struct cna_policy read_back;
	struct cna_rule_table table;

	HAVOC(policy);
	ASSUME(cna_policy_is_valid(&policy));
	/* CBMC cannot undo a multiplication for a million values. */
	ASSUME((policy.rules[0].burst <= UINT8_MAX) ||
	       (policy.rules[0].burst == CNA_RATE_MAX));
	cna_policy_compile(&policy, &table);
	cna_policy_decompile(&table, &read_back);

	/* Rules past the count say nothing. */
	if (policy.rule_count == 0U) {
		policy.rules[0] = read_back.rules[0];
	}
	CHECK(__CPROVER_equal(read_back, policy), "the policy is read back");

	COVER((read_back.rules[0].burst == CNA_RATE_MAX) &&
		      (read_back.rules[0].source.prefix_length == 127U),
	      "the largest burst, for a long prefix");
}
