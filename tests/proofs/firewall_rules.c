/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * From the SDK's cna_set_policy() to the monitor's verdict: whatever a packet
 * hides, it passes only if the rules would pass it whole.
 */

#include "proof.h"
#include "t_packet.h"

#include "sdk/policy.c" /* NOLINT(bugprone-suspicious-include): for its state */

static struct cna_rule_table loaded;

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

bool cna_may_read(const void *memory, size_t size)
{
	return true;
}

/* As firewall_policy.c shows the monitor's to be. */
int cna_load_rules(const struct cna_rule_table *table)
{
	if (table->count > CNA_RULES_MAX) {
		return CNA_E_INVALID;
	}
	loaded = *table;
	return CNA_OK;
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
	ASSUME((whole.family == 0U) ? (whole.protocol == CNA_PROTOCOL_NOT_IP)
				    : (((whole.family == CNA_IPV4) ||
					(whole.family == CNA_IPV6)) &&
				       (whole.protocol <= UINT8_MAX)));
	return whole;
}

/* What is not shown may hold anything. */
static struct t_packet any_view_of(const struct whole *whole)
{
	struct t_packet packet = { .direction = whole->direction,
				   .ip.family = whole->family,
				   .finds_neighbours = nondet_flag() };
	struct cna_transport *shown = &packet.ip.transport;

	packet.ip.addresses[CNA_SOURCE_HIGH] =
		cna_be64(&whole->addresses[0][0]);
	packet.ip.addresses[CNA_SOURCE_LOW] = cna_be64(&whole->addresses[0][8]);
	packet.ip.addresses[CNA_DESTINATION_HIGH] =
		cna_be64(&whole->addresses[1][0]);
	packet.ip.addresses[CNA_DESTINATION_LOW] =
		cna_be64(&whole->addresses[1][8]);
	shown->hides_protocol = (whole->family != 0U) && nondet_flag();
	shown->shows_ports = nondet_flag();
	packet.ip.protocol =
		shown->hides_protocol ? nondet_u8() : whole->protocol;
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
	bool shows_all = !packet.ip.transport.hides_protocol &&
			 packet.ip.transport.shows_ports;
	struct cna_policy policy;
	uint32_t first = CNA_RULES_MAX;
	uint8_t action;
	bool passes;
	int result;

	HAVOC(policy);
	HAVOC(table);
	result = cna_set_policy(&policy);
	CHECK(result == (cna_policy_is_valid(&policy) ? CNA_OK : CNA_E_INVALID),
	      "a set is loaded if and only if it is valid");
	if (result != CNA_OK) {
		return;
	}
	CHECK((loaded.count == policy.rule_count) &&
		      ((loaded.drops_by_default[whole.direction] != 0U) ==
		       (policy.default_action[whole.direction] == CNA_DROP)),
	      "only an empty set compiles to an empty table");
	/* Earlier frames change these and the counters: see any_rules.c. */
	for (uint32_t i = 0U; i < CNA_RULES_MAX; i++) {
		loaded.buckets[i].tokens = nondet_u64();
		loaded.buckets[i].filled_us = nondet_u64();
	}
	passes = t_rules_accept(&loaded, &packet, CNA_FRAME_MIN);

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
		      loaded.counters[first].packets == 1U),
	      "that rule counts it, and no limit is bypassed");

	COVER(passes && !shows_all && (first == 1U),
	      "a fragment passes by the second rule");
	COVER(!passes && (action == CNA_ACCEPT),
	      "a fragment is dropped in doubt");
	COVER(!passes && shows_all && (action == CNA_LIMIT), "a limit drops");
}
