/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* No table that a service compiles, however wrongly, can harm the monitor. */

#include <cna/port.h>

#include "proof.h"
#include "t_packet.h"

uint64_t cna_port_now_us(void)
{
	return nondet_u64();
}

void prove_any_rules(void)
{
	struct cna_rule_table table;
	struct cna_rule_table expected;
	struct t_packet packet;
	bool passes;

	HAVOC(table);
	HAVOC(packet);
	/* These are from firewall_policy.c and firewall_packet.c. */
	ASSUME(table.count <= CNA_RULES_MAX);
	ASSUME(packet.direction < CNA_DIRECTIONS);
	expected = table;

	passes = t_rules_accept(&table, &packet, nondet_u64());

	for (uint32_t i = 0U; i < CNA_RULES_MAX; i++) {
		expected.buckets[i].tokens = table.buckets[i].tokens;
		expected.buckets[i].filled_us = table.buckets[i].filled_us;
		expected.counters[i] = table.counters[i];
	}
	CHECK(__CPROVER_equal(table, expected),
	      "a frame changes only tokens and counters");

	COVER(passes && (table.count == CNA_RULES_MAX), "a full table passes");
	COVER(!passes && (table.count == 0U), "the default drops");
}
