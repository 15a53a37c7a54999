/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <cna/port.h>

#include "t_packet.h"

/* What a packet may be. Only `low` has the guard bits set. */
struct range {
	uint64_t low;
	uint64_t high;
	uint64_t unknown;
};

/*
 * Whether the rule holds the packet's whole range. In the fields of `doubt` the
 * ends change places, and it need only touch the range.
 */
static bool admits(const struct cna_matcher *matcher, struct range range,
		   uint64_t doubt)
{
	return (((range.low ^ doubt) - matcher->low) &
		(matcher->high - (range.high ^ doubt)) & CNA_GUARDS) ==
	       CNA_GUARDS;
}

/* What a packet does not show may be anything. */
static struct range range_of(const struct t_packet *packet)
{
	const struct cna_transport *shown = &packet->ip.transport;
	uint64_t known = cna_pack(packet->direction, packet->ip.family,
				  packet->ip.protocol, shown->source_port,
				  shown->destination_port);
	/* guard: hidden-ports */
	uint64_t any_port = shown->shows_ports ? 0U : UINT16_MAX;
	uint64_t unknown =
		cna_pack(0U, 0U, shown->hides_protocol ? UINT8_MAX : 0U,
			 any_port, any_port);

	return (struct range){ (known & ~unknown) | CNA_GUARDS, known | unknown,
			       unknown };
}

static bool has_word(const struct cna_matcher *matcher,
		     const struct t_packet *packet, uint32_t word)
{
	return (packet->ip.addresses[word] & matcher->words[word].mask) ==
	       matcher->words[word].value;
}

/* An accept must surely match. Any other rule decides if it may. */
static bool decides(const struct cna_matcher *matcher,
		    const struct t_packet *packet, struct range range)
{
	return admits(matcher, range, range.unknown & matcher->restricts) &&
	       has_word(matcher, packet, CNA_SOURCE_HIGH) &&
	       has_word(matcher, packet, CNA_DESTINATION_HIGH) &&
	       has_word(matcher, packet, CNA_SOURCE_LOW) &&
	       has_word(matcher, packet, CNA_DESTINATION_LOW);
}

/* A clock that stops adds nothing, so the rule then drops. */
static bool take_token(struct cna_bucket *bucket)
{
	uint64_t full = bucket->capacity;
	uint64_t now_us = cna_port_now_us();

	if (now_us > bucket->filled_us) {
		uint64_t elapsed_us = now_us - bucket->filled_us;

		/* That long fills it at any rate, and cannot overflow. */
		bucket->tokens += ((elapsed_us < full) ? elapsed_us : full) *
				  bucket->packets_per_second;
		bucket->tokens =
			(bucket->tokens < full) ? bucket->tokens : full;
		bucket->filled_us = now_us;
	}
	if (bucket->tokens < CNA_TOKEN) {
		return false;
	}
	bucket->tokens -= CNA_TOKEN;
	return true;
}

static bool apply_rule(struct cna_rule_table *rules, uint32_t index,
		       struct range range, size_t length)
{
	struct cna_rule_counters *counters = &rules->counters[index];
	bool passes = rules->matchers[index].restricts == 0U;

	/* If a limit only may apply, so may a later drop. */
	if ((rules->buckets[index].packets_per_second != 0U) &&
	    admits(&rules->matchers[index], range, 0U)) {
		passes = take_token(&rules->buckets[index]);
	}
	counters->packets++;
	counters->bytes += length;
	counters->dropped += passes ? 0U : 1U;
	return passes;
}

bool t_rules_accept(struct cna_rule_table *rules, const struct t_packet *packet,
		    size_t length)
{
	struct range range = range_of(packet);

	/* guard: rules-end */
	for (uint32_t i = 0U; i < rules->count; i++) {
		if (decides(&rules->matchers[i], packet, range)) {
			return apply_rule(rules, i, range, length);
		}
	}
	return packet->finds_neighbours ||
	       (rules->drops_by_default[packet->direction] == 0U);
}
