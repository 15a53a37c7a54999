/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <string.h>

#include "policy_check.h"
#include "policy_compile.h"

#define WORD_BYTES 8U

/* The word that has each byte of an end's address. */
#define SOURCE_WORD(byte) \
	(((byte) < WORD_BYTES) ? CNA_SOURCE_HIGH : CNA_SOURCE_LOW)
#define DESTINATION_WORD(byte) \
	(((byte) < WORD_BYTES) ? CNA_DESTINATION_HIGH : CNA_DESTINATION_LOW)

static uint32_t shift_of(uint32_t byte)
{
	return 8U * (WORD_BYTES - 1U - (byte % WORD_BYTES));
}

static void compile_byte(const struct cna_match *end, uint32_t byte,
			 struct cna_prefix_word *word)
{
	word->value |= (uint64_t)end->address[byte] << shift_of(byte);
	/* guard: prefix-compiled */
	word->mask |= (uint64_t)cna_prefix_mask(end, byte) << shift_of(byte);
}

static void decompile_byte(const struct cna_prefix_word *word, uint32_t byte,
			   struct cna_match *end)
{
	end->address[byte] = (uint8_t)(word->value >> shift_of(byte));
	for (uint8_t mask = (uint8_t)(word->mask >> shift_of(byte)); mask != 0U;
	     mask <<= 1) {
		end->prefix_length++;
	}
}

static void compile_rule(const struct cna_rule *rule,
			 struct cna_matcher *matcher, struct cna_bucket *bucket)
{
	bool any_family = rule->family == CNA_ANY_FAMILY;
	bool any_protocol = rule->protocol == CNA_ANY_PROTOCOL;

	matcher->low =
		cna_pack(rule->direction, rule->family,
			 any_protocol ? 0U : rule->protocol,
			 rule->source.first_port, rule->destination.first_port);
	matcher->high =
		CNA_GUARDS |
		cna_pack(rule->direction, any_family ? CNA_IPV6 : rule->family,
			 any_protocol ? CNA_PROTOCOL_NOT_IP : rule->protocol,
			 rule->source.last_port, rule->destination.last_port);
	matcher->restricts = (rule->action == CNA_ACCEPT) ? 0U : UINT64_MAX;
	for (uint32_t i = 0U; i < CNA_ADDRESS_SIZE; i++) {
		compile_byte(&rule->source, i, &matcher->words[SOURCE_WORD(i)]);
		compile_byte(&rule->destination, i,
			     &matcher->words[DESTINATION_WORD(i)]);
	}
	bucket->packets_per_second = rule->packets_per_second;
	bucket->capacity = (uint64_t)rule->burst * CNA_TOKEN;
	bucket->tokens = bucket->capacity;
}

static void decompile_rule(const struct cna_matcher *matcher,
			   const struct cna_bucket *bucket,
			   struct cna_rule *rule)
{
	uint64_t low = matcher->low;
	uint64_t high = matcher->high;
	uint16_t protocol = (uint8_t)(low >> CNA_PROTOCOL_SHIFT);
	bool any_protocol =
		((high >> CNA_PROTOCOL_SHIFT) & CNA_PROTOCOL_NOT_IP) != 0U;

	rule->direction = (uint8_t)(low >> CNA_DIRECTION_SHIFT);
	rule->family = (low >> CNA_FAMILY_SHIFT) & (CNA_IPV4 | CNA_IPV6);
	rule->protocol = any_protocol ? CNA_ANY_PROTOCOL : protocol;
	rule->source.first_port = (uint16_t)low;
	rule->source.last_port = (uint16_t)high;
	rule->destination.first_port = (uint16_t)(low >> CNA_DESTINATION_SHIFT);
	rule->destination.last_port = (uint16_t)(high >> CNA_DESTINATION_SHIFT);
	for (uint32_t i = 0U; i < CNA_ADDRESS_SIZE; i++) {
		decompile_byte(&matcher->words[SOURCE_WORD(i)], i,
			       &rule->source);
		decompile_byte(&matcher->words[DESTINATION_WORD(i)], i,
			       &rule->destination);
	}
	rule->packets_per_second = (uint32_t)bucket->packets_per_second;
	rule->burst = (uint32_t)(bucket->capacity / CNA_TOKEN);
	if (rule->burst != 0U) {
		rule->action = CNA_LIMIT;
	} else {
		rule->action =
			(matcher->restricts != 0U) ? CNA_DROP : CNA_ACCEPT;
	}
}

void cna_policy_compile(const struct cna_policy *policy,
			struct cna_rule_table *table)
{
	(void)memset(table, 0, sizeof(*table));
	table->count = policy->rule_count;
	for (uint32_t i = 0U; i < CNA_DIRECTIONS; i++) {
		table->drops_by_default[i] =
			policy->default_action[i] == CNA_DROP;
	}
	for (uint32_t i = 0U; i < policy->rule_count; i++) {
		compile_rule(&policy->rules[i], &table->matchers[i],
			     &table->buckets[i]);
	}
}

void cna_policy_decompile(const struct cna_rule_table *table,
			  struct cna_policy *policy)
{
	(void)memset(policy, 0, sizeof(*policy));
	policy->version = CNA_POLICY_VERSION;
	policy->rule_count = (uint16_t)table->count;
	for (uint32_t i = 0U; i < CNA_DIRECTIONS; i++) {
		policy->default_action[i] = (table->drops_by_default[i] != 0U)
						    ? CNA_DROP
						    : CNA_ACCEPT;
	}
	for (uint32_t i = 0U; i < table->count; i++) {
		decompile_rule(&table->matchers[i], &table->buckets[i],
			       &policy->rules[i]);
	}
}
