/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The rule set in force. Its callers hold the lock. */

#ifndef T_RULES_H
#define T_RULES_H

#include "t_packet.h"

/* A pure function. */
bool t_policy_is_valid(const struct cna_policy *policy);

/* No rules, and both defaults accept. */
void t_rules_init(void);
/* The policy is valid. Counters start at zero, and rate limits at a burst. */
void t_rules_load(const struct cna_policy *policy);
void t_rules_get(struct cna_policy *policy, struct cna_rule_counters *counters);
uint32_t t_rules_count(void);

/* Also counts the frame for the rule that decides. */
bool t_rules_accept(const struct t_packet *packet, size_t length);

/* The mask of an address's nth word. */
static inline uint64_t t_prefix_mask(const struct cna_match *match,
				     uint32_t nth)
{
	uint32_t start = 64U * nth;

	if (match->prefix_length >= start + 64U) {
		return UINT64_MAX;
	}
	return (match->prefix_length <= start)
		       ? 0U
		       : ~(UINT64_MAX >> (match->prefix_length - start));
}

#endif /* T_RULES_H */
