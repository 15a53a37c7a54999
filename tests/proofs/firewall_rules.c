/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Whatever a packet hides, it passes only if the rules would pass it whole. */

#include "proof.h"

#include "t_rules.c" /* NOLINT(bugprone-suspicious-include): for its state */

/* A packet with nothing hidden. */
struct whole {
	uint8_t direction;
	uint8_t family;
	uint16_t protocol;
	uint8_t addresses[2][CNA_ADDRESS_SIZE];
	uint16_t ports[2];
};

uint64_t cna_port_now_us(void)
{
	return nondet_u64();
}

static bool end_matches(const struct cna_match *match, const uint8_t *address,
			uint16_t port)
{
	bool matches =
		(port >= match->first_port) && (port <= match->last_port);

	for (uint32_t i = 0U; i < CNA_ADDRESS_SIZE; i++) {
		uint32_t differs = address[i] ^ match->address[i];

		if (match->prefix_length >= 8U * (i + 1U)) {
			matches &= differs == 0U;
		} else if (match->prefix_length > 8U * i) {
			matches &= (differs >> (8U * (i + 1U) -
						match->prefix_length)) == 0U;
		}
	}
	return matches;
}

static bool rule_matches(const struct cna_rule *rule, const struct whole *whole)
{
	return (rule->direction == whole->direction) &&
	       ((rule->family == CNA_ANY_FAMILY) ||
		(rule->family == whole->family)) &&
	       ((rule->protocol == CNA_ANY_PROTOCOL) ||
		(rule->protocol == whole->protocol)) &&
	       end_matches(&rule->source, whole->addresses[0],
			   whole->ports[0]) &&
	       end_matches(&rule->destination, whole->addresses[1],
			   whole->ports[1]);
}

static struct whole any_whole(void)
{
	struct whole whole;

	HAVOC(whole);
	ASSUME(whole.direction < CNA_DIRECTIONS);
	ASSUME((whole.family == 0U) ? (whole.protocol == T_PACKET_NOT_IP)
				    : (((whole.family == CNA_IPV4) ||
					(whole.family == CNA_IPV6)) &&
				       (whole.protocol <= UINT8_MAX)));
	return whole;
}

/* What is not shown may hold anything. */
static struct t_packet any_view_of(const struct whole *whole)
{
	struct t_packet packet = { .direction = whole->direction,
				   .family = whole->family,
				   .finds_neighbours = nondet_flag() };
	struct t_transport *shown = &packet.transport;

	packet.addresses[T_SOURCE_HIGH] = cna_be64(&whole->addresses[0][0]);
	packet.addresses[T_SOURCE_LOW] = cna_be64(&whole->addresses[0][8]);
	packet.addresses[T_DESTINATION_HIGH] =
		cna_be64(&whole->addresses[1][0]);
	packet.addresses[T_DESTINATION_LOW] = cna_be64(&whole->addresses[1][8]);
	shown->shows_protocol = (whole->family == 0U) || nondet_flag();
	shown->shows_ports = nondet_flag();
	packet.protocol = shown->shows_protocol ? whole->protocol : nondet_u8();
	shown->source_port =
		shown->shows_ports ? whole->ports[0] : nondet_u16();
	shown->destination_port =
		shown->shows_ports ? whole->ports[1] : nondet_u16();
	return packet;
}

void prove_firewall_rules(void)
{
	struct whole whole = any_whole();
	struct t_packet packet = any_view_of(&whole);
	bool shows_all =
		packet.transport.shows_protocol && packet.transport.shows_ports;
	struct cna_policy policy;
	uint32_t first = CNA_RULES_MAX;
	uint8_t action;
	bool passes;

	HAVOC(policy);
	HAVOC(set);
	HAVOC(matchers);
	if (!t_policy_is_valid(&policy)) {
		return;
	}
	t_rules_load(&policy);
	/* Earlier frames change these, and nothing else. */
	for (uint32_t i = 0U; i < CNA_RULES_MAX; i++) {
		set.buckets[i] = (struct bucket){ nondet_u64(), nondet_u64() };
	}
	passes = t_rules_accept(&packet, CNA_FRAME_MIN);

	action = packet.finds_neighbours
			 ? CNA_ACCEPT
			 : policy.default_action[whole.direction];
	for (uint32_t i = CNA_RULES_MAX; i > 0U; i--) {
		if ((i <= policy.rule_count) &&
		    rule_matches(&policy.rules[i - 1U], &whole)) {
			first = i - 1U;
			action = policy.rules[first].action;
		}
	}
	CHECK(IMPLIES(passes, action != CNA_DROP),
	      "nothing slips past the first rule that matches");
	CHECK(IMPLIES(shows_all && (action == CNA_ACCEPT), passes),
	      "what the rules accept passes, if it hides nothing");
	CHECK(IMPLIES((first < CNA_RULES_MAX) &&
			      (shows_all || (passes && (action == CNA_LIMIT))),
		      set.counters[first].packets == 1U),
	      "that rule counts it, and no limit is bypassed");

	COVER(passes && !shows_all && (first == 1U),
	      "a fragment passes by the second rule");
	COVER(!passes && (action == CNA_ACCEPT),
	      "a fragment is dropped in doubt");
	COVER(!passes && shows_all && (action == CNA_LIMIT), "a limit drops");
}
