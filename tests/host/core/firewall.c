/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "firewall.h"

void load_both_ways(enum cna_action fallback, const struct cna_rule *rules,
		    size_t count)
{
	struct cna_policy policy = { .version = CNA_POLICY_VERSION,
				     .rule_count = (uint16_t)(2 * count),
				     .default_action = { fallback, fallback } };

	for (size_t i = 0; i < 2 * count; i++) {
		policy.rules[i] = rules[i % count];
		policy.rules[i].direction = (uint8_t)(i / count);
	}
	assert_int_equal(cna_set_policy(&policy), CNA_OK);
}

struct cna_rule any_rule(enum cna_action action)
{
	return rule_of(CNA_TO_LINUX, action);
}

struct cna_rule port_rule(enum cna_action action, uint8_t protocol,
			  uint16_t destination_port)
{
	struct cna_rule rule = any_rule(action);

	rule.protocol = protocol;
	rule.destination.first_port = destination_port;
	rule.destination.last_port = destination_port;
	return rule;
}

struct frame packet_to(enum cna_family family, uint8_t protocol, uint16_t port)
{
	bool is_ipv6 = family == CNA_IPV6;

	return packet_of((struct flow){ is_ipv6 ? PEER_6 : PEER_4,
					is_ipv6 ? LINUX_6 : LINUX_4, protocol,
					40000, port });
}

bool passes(enum cna_direction direction, struct frame frame)
{
	referee_allow_for_firewall();
	if (direction == CNA_FROM_LINUX) {
		assert_true(driver_queue(&eth0, frame, 1, false));
		assert_int_equal(driver_flush(&eth0), CNA_OK);
		return nic_transmit(UINT_MAX) != 0;
	}
	frame_put_mac(&frame, 0, &LINUX);
	assert_true(arrive(frame, FOR_LINUX));
	assert_int_equal(driver_receive(&eth0, 1), CNA_OK);
	return board.result != 0;
}

unsigned int ways_passed(struct frame frame)
{
	return passes(CNA_TO_LINUX, frame) + passes(CNA_FROM_LINUX, frame);
}

struct cna_status status(void)
{
	struct cna_status now;

	memset(&now, 0xa5, sizeof(now));
	assert_int_equal(cna_get_status(&now), CNA_OK);
	return now;
}

struct cna_rule_counters counters_of(size_t rule)
{
	struct cna_policy policy;
	struct cna_rule_counters counters[CNA_RULES_MAX];

	assert_int_equal(cna_get_policy(&policy, counters), CNA_OK);
	return counters[rule];
}
