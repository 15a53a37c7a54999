/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <string.h>

#include <cna/port.h>

#include "cna_headers.h"
#include "t_rules.h"

/* A bucket counts millionths of a packet, so a microsecond adds its rate. */
#define TOKEN 1000000U

/*
 * All but the addresses are ranges, packed into one word with a guard bit
 * above each field. One subtraction then compares them all.
 */
#define DESTINATION_SHIFT 17U
#define PROTOCOL_SHIFT	  34U
#define FAMILY_SHIFT	  44U
#define DIRECTION_SHIFT	  48U
#define END_SHIFT	  50U
#define GUARD(shift)	  ((uint64_t)1U << ((shift)-1U))
#define GUARDS                                              \
	(GUARD(DESTINATION_SHIFT) | GUARD(PROTOCOL_SHIFT) | \
	 GUARD(FAMILY_SHIFT) | GUARD(DIRECTION_SHIFT) | GUARD(END_SHIFT))

/* What a packet may be. Only `low` has the guard bits set. */
struct range {
	uint64_t low;
	uint64_t high;
	uint64_t unknown;
};

struct prefix_word {
	uint64_t value;
	uint64_t mask;
};

struct matcher {
	uint64_t low;
	uint64_t high;	    /* with the guard bits set */
	uint64_t restricts; /* 0 for an accept, else all ones */
	struct prefix_word words[T_ADDRESS_WORDS];
};

struct bucket {
	uint64_t tokens;
	uint64_t filled_us;
};

static struct {
	struct cna_policy policy;
	struct bucket buckets[CNA_RULES_MAX];
	struct cna_rule_counters counters[CNA_RULES_MAX];
} set;

/* Apart, so that its loads take short offsets and pair up. */
static struct matcher matchers[CNA_RULES_MAX];

static uint64_t pack(uint64_t direction, uint64_t family, uint64_t protocol,
		     uint64_t source_port, uint64_t destination_port)
{
	return (direction << DIRECTION_SHIFT) | (family << FAMILY_SHIFT) |
	       (protocol << PROTOCOL_SHIFT) |
	       (destination_port << DESTINATION_SHIFT) | source_port;
}

/*
 * Whether the rule holds the packet's whole range. In the fields of `doubt` the
 * ends change places, and it need only touch the range.
 */
static bool admits(const struct matcher *matcher, struct range range,
		   uint64_t doubt)
{
	return (((range.low ^ doubt) - matcher->low) &
		(matcher->high - (range.high ^ doubt)) & GUARDS) == GUARDS;
}

static struct prefix_word word_of(const struct cna_match *match, size_t nth)
{
	return (struct prefix_word){ cna_be64(&match->address[8U * nth]),
				     t_prefix_mask(match, (uint32_t)nth) };
}

static void compile(const struct cna_rule *rule, struct matcher *matcher)
{
	bool any_family = rule->family == CNA_ANY_FAMILY;
	bool any_protocol = rule->protocol == CNA_ANY_PROTOCOL;

	matcher->low =
		pack(rule->direction, rule->family,
		     any_protocol ? 0U : rule->protocol,
		     rule->source.first_port, rule->destination.first_port);
	matcher->high =
		GUARDS |
		pack(rule->direction, any_family ? CNA_IPV6 : rule->family,
		     any_protocol ? T_PACKET_NOT_IP : rule->protocol,
		     rule->source.last_port, rule->destination.last_port);
	matcher->restricts = (rule->action == CNA_ACCEPT) ? 0U : UINT64_MAX;
	matcher->words[T_SOURCE_HIGH] = word_of(&rule->source, 0U);
	matcher->words[T_SOURCE_LOW] = word_of(&rule->source, 1U);
	matcher->words[T_DESTINATION_HIGH] = word_of(&rule->destination, 0U);
	matcher->words[T_DESTINATION_LOW] = word_of(&rule->destination, 1U);
}

void t_rules_init(void)
{
	(void)memset(&set, 0, sizeof(set));
	set.policy.version = CNA_POLICY_VERSION;
}

void t_rules_load(const struct cna_policy *policy)
{
	t_rules_init();
	set.policy.rule_count = policy->rule_count;
	for (uint32_t i = 0U; i < CNA_DIRECTIONS; i++) {
		set.policy.default_action[i] = policy->default_action[i];
	}
	for (uint32_t i = 0U; i < policy->rule_count; i++) {
		set.policy.rules[i] = policy->rules[i];
		compile(&policy->rules[i], &matchers[i]);
		set.buckets[i].tokens =
			(uint64_t)policy->rules[i].burst * TOKEN;
	}
}

void t_rules_get(struct cna_policy *policy, struct cna_rule_counters *counters)
{
	cna_port_copy(policy, &set.policy, sizeof(set.policy));
	cna_port_copy(counters, set.counters, sizeof(set.counters));
}

uint32_t t_rules_count(void)
{
	return set.policy.rule_count;
}

/* What a packet does not show may be anything. */
static struct range range_of(const struct t_packet *packet)
{
	const struct t_transport *shown = &packet->transport;
	uint64_t known = pack(packet->direction, packet->family,
			      shown->shows_protocol ? packet->protocol : 0U,
			      shown->source_port, shown->destination_port);
	uint64_t any_port = shown->shows_ports ? 0U : UINT16_MAX;
	uint64_t unknown = pack(0U, 0U, shown->shows_protocol ? 0U : UINT8_MAX,
				any_port, any_port);

	return (struct range){ (known & ~unknown) | GUARDS, known | unknown,
			       unknown };
}

static bool has_word(const struct matcher *matcher,
		     const struct t_packet *packet, uint32_t word)
{
	return (packet->addresses[word] & matcher->words[word].mask) ==
	       matcher->words[word].value;
}

/* An accept must surely match. Any other rule decides if it may. */
static bool decides(const struct matcher *matcher,
		    const struct t_packet *packet, struct range range)
{
	return admits(matcher, range, range.unknown & matcher->restricts) &&
	       has_word(matcher, packet, T_SOURCE_HIGH) &&
	       has_word(matcher, packet, T_DESTINATION_HIGH) &&
	       has_word(matcher, packet, T_SOURCE_LOW) &&
	       has_word(matcher, packet, T_DESTINATION_LOW);
}

/* A clock that stops adds nothing, so the rule then drops. */
static bool take_token(const struct cna_rule *rule, struct bucket *bucket)
{
	uint64_t full = (uint64_t)rule->burst * TOKEN;
	uint64_t now_us = cna_port_now_us();

	if (now_us > bucket->filled_us) {
		uint64_t elapsed_us = now_us - bucket->filled_us;

		/* That long fills it at any rate, and cannot overflow. */
		bucket->tokens += ((elapsed_us < full) ? elapsed_us : full) *
				  rule->packets_per_second;
		bucket->tokens =
			(bucket->tokens < full) ? bucket->tokens : full;
		bucket->filled_us = now_us;
	}
	if (bucket->tokens < TOKEN) {
		return false;
	}
	bucket->tokens -= TOKEN;
	return true;
}

static bool apply_rule(uint32_t index, struct range range, size_t length)
{
	const struct cna_rule *rule = &set.policy.rules[index];
	struct cna_rule_counters *counters = &set.counters[index];
	bool passes = rule->action == CNA_ACCEPT;

	/* If a limit only may apply, so may a later drop. */
	if ((rule->action == CNA_LIMIT) &&
	    admits(&matchers[index], range, 0U)) {
		passes = take_token(rule, &set.buckets[index]);
	}
	counters->packets++;
	counters->bytes += length;
	counters->dropped += passes ? 0U : 1U;
	return passes;
}

bool t_rules_accept(const struct t_packet *packet, size_t length)
{
	struct range range = range_of(packet);

	for (uint32_t i = 0U; i < set.policy.rule_count; i++) {
		if (decides(&matchers[i], packet, range)) {
			return apply_rule(i, range, length);
		}
	}
	return packet->finds_neighbours ||
	       (set.policy.default_action[packet->direction] == CNA_ACCEPT);
}
