/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "policy_check.h"

static bool is_valid_prefix(const struct cna_match *match, uint8_t family)
{
	uint32_t longest = (family == CNA_IPV6) ? 128U : 32U;
	uint32_t host_bits = 0U;

	for (uint32_t i = 0U; i < CNA_ADDRESS_SIZE; i++) {
		host_bits |= match->address[i] & ~cna_prefix_mask(match, i);
	}
	return (host_bits == 0U) &&
	       (match->prefix_length <=
		((family == CNA_ANY_FAMILY) ? 0U : longest));
}

static bool is_valid_match(const struct cna_match *match,
			   const struct cna_rule *rule)
{
	bool any_port =
		(match->first_port == 0U) && (match->last_port == UINT16_MAX);

	return is_valid_prefix(match, rule->family) &&
	       (match->first_port <= match->last_port) &&
	       (any_port || cna_has_ports(rule->protocol)) &&
	       (match->reserved == 0U);
}

static bool is_valid_rate(uint32_t value, uint8_t action)
{
	return (value <= CNA_RATE_MAX) &&
	       ((value != 0U) == (action == CNA_LIMIT));
}

static bool is_valid_protocol(uint16_t protocol)
{
	return (protocol == CNA_ANY_PROTOCOL) ||
	       ((protocol <= UINT8_MAX) && !cna_is_extension_header(protocol));
}

static bool is_valid_rule(const struct cna_rule *rule)
{
	return (rule->direction < CNA_DIRECTIONS) &&
	       (rule->action <= CNA_LIMIT) &&
	       ((rule->family == CNA_ANY_FAMILY) ||
		(rule->family == CNA_IPV4) || (rule->family == CNA_IPV6)) &&
	       ((rule->reserved[0] | rule->reserved[1] | rule->reserved[2]) ==
		0U) &&
	       is_valid_protocol(rule->protocol) &&
	       is_valid_match(&rule->source, rule) &&
	       is_valid_match(&rule->destination, rule) &&
	       is_valid_rate(rule->packets_per_second, rule->action) &&
	       is_valid_rate(rule->burst, rule->action);
}

bool cna_policy_is_valid(const struct cna_policy *policy)
{
	bool is_valid = (policy->version == CNA_POLICY_VERSION) &&
			(policy->rule_count <= CNA_RULES_MAX) &&
			(policy->default_action[CNA_TO_LINUX] <= CNA_DROP) &&
			(policy->default_action[CNA_FROM_LINUX] <= CNA_DROP);

	for (uint32_t i = 0U; is_valid && (i < policy->rule_count); i++) {
		is_valid = is_valid_rule(&policy->rules[i]);
	}
	return is_valid;
}
