/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "address.h"
#include "json_write.h"
#include "rules.h"

const char *const policy_keys[] = {
	[POLICY_VERSION] = "version",
	[POLICY_DEFAULT] = "default",
	[POLICY_RULES] = "rules",
	[POLICY_STORED] = "stored",
	NULL,
};

const char *const rule_keys[] = {
	[KEY_DIRECTION] = "direction",
	[KEY_ACTION] = "action",
	[KEY_FAMILY] = "family",
	[KEY_PROTOCOL] = "protocol",
	[KEY_SOURCE] = "source",
	[KEY_DESTINATION] = "destination",
	[KEY_SOURCE_PORTS] = "source_ports",
	[KEY_DESTINATION_PORTS] = "destination_ports",
	[KEY_PACKETS_PER_SECOND] = "packets_per_second",
	[KEY_BURST] = "burst",
	[KEY_COUNTERS] = "counters",
	NULL,
};

const char *const rule_counter_keys[] = {
	[RULE_PACKETS] = "packets",
	[RULE_BYTES] = "bytes",
	[RULE_DROPPED] = "dropped",
	NULL,
};

const char *const rule_directions[] = {
	[CNA_TO_LINUX] = "in",
	[CNA_FROM_LINUX] = "out",
	NULL,
};

const char *const rule_actions[] = {
	[CNA_ACCEPT] = "accept",
	[CNA_DROP] = "drop",
	[CNA_LIMIT] = "limit",
	NULL,
};

const char *const rule_families[] = { "ipv4", "ipv6", NULL };

uint64_t rule_counter_value(const struct cna_rule_counters *counters,
			    enum rule_counter kind)
{
	const uint64_t values[RULE_COUNTERS] = {
		[RULE_PACKETS] = counters->packets,
		[RULE_BYTES] = counters->bytes,
		[RULE_DROPPED] = counters->dropped,
	};

	return values[kind];
}

static void write_prefix(struct text *out, enum rule_key key,
			 enum cna_family family, const struct cna_match *match)
{
	if (match->prefix_length > 0U) {
		json_put_key(out, rule_keys[key]);
		text_add(out, "\"");
		address_write(out, family, match->address);
		text_add(out, "/%u\"", match->prefix_length);
	}
}

static void write_ports(struct text *out, enum rule_key key,
			const struct cna_match *match)
{
	if ((match->first_port > 0U) || (match->last_port < UINT16_MAX)) {
		json_put_key(out, rule_keys[key]);
		text_add(out, "[%u,%u]", match->first_port, match->last_port);
	}
}

static void write_rule(struct text *out, const struct cna_rule *rule,
		       const struct cna_rule_counters *counters)
{
	json_put_open(out, NULL, '{');
	json_put_string(out, rule_keys[KEY_DIRECTION],
			rule_directions[rule->direction]);
	json_put_string(out, rule_keys[KEY_ACTION], rule_actions[rule->action]);
	if (rule->family != CNA_ANY_FAMILY) {
		json_put_string(out, rule_keys[KEY_FAMILY],
				rule_families[rule->family == CNA_IPV6]);
	}
	if (rule->protocol != CNA_ANY_PROTOCOL) {
		json_put_number(out, rule_keys[KEY_PROTOCOL], rule->protocol);
	}
	write_prefix(out, KEY_SOURCE, rule->family, &rule->source);
	write_prefix(out, KEY_DESTINATION, rule->family, &rule->destination);
	write_ports(out, KEY_SOURCE_PORTS, &rule->source);
	write_ports(out, KEY_DESTINATION_PORTS, &rule->destination);
	if (rule->action == CNA_LIMIT) {
		json_put_number(out, rule_keys[KEY_PACKETS_PER_SECOND],
				rule->packets_per_second);
		json_put_number(out, rule_keys[KEY_BURST], rule->burst);
	}
	json_put_open(out, rule_keys[KEY_COUNTERS], '{');
	for (enum rule_counter kind = RULE_PACKETS; kind < RULE_COUNTERS;
	     kind++) {
		json_put_number(out, rule_counter_keys[kind],
				rule_counter_value(counters, kind));
	}
	json_put_close(out, '}');
	json_put_close(out, '}');
}

void rules_write(struct text *out, const struct cna_policy *policy,
		 const struct cna_rule_counters *counters)
{
	json_put_open(out, NULL, '{');
	json_put_number(out, policy_keys[POLICY_VERSION], RULES_VERSION);

	json_put_open(out, policy_keys[POLICY_DEFAULT], '{');
	for (size_t i = 0U; i < CNA_DIRECTIONS; i++) {
		json_put_string(out, rule_directions[i],
				rule_actions[policy->default_action[i]]);
	}
	json_put_close(out, '}');

	json_put_open(out, policy_keys[POLICY_RULES], '[');
	for (size_t i = 0U; i < policy->rule_count; i++) {
		write_rule(out, &policy->rules[i], &counters[i]);
	}
	json_put_close(out, ']');
	json_put_close(out, '}');
}
