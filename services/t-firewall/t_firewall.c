/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <cna/port.h>

#include "cna_counters.h"
#include "t_firewall.h"
#include "t_packet.h"

static struct cna_rule_table rules;

static struct firewall {
	bool active; /* frames must be judged */
	bool is_cut_off;
} firewall;

void t_firewall_load(const struct cna_rule_table *table)
{
	cna_port_copy(&rules, table, sizeof(rules));
	t_firewall_cut_off(firewall.is_cut_off);
}

const struct cna_rule_table *t_firewall_rules(void)
{
	return &rules;
}

bool t_firewall_has_rules(void)
{
	return (rules.count | rules.drops_by_default[CNA_TO_LINUX] |
		rules.drops_by_default[CNA_FROM_LINUX]) != 0U;
}

void t_firewall_cut_off(bool is_cut_off)
{
	firewall.is_cut_off = is_cut_off;
	firewall.active = is_cut_off || t_firewall_has_rules();
}

bool t_firewall_is_cut_off(void)
{
	return firewall.is_cut_off;
}

static bool judge(enum cna_direction direction, const uint8_t *frame,
		  size_t length)
{
	struct t_packet packet;
	enum cna_counter reason;

	/* guard: quarantine-drops */
	if (firewall.is_cut_off) {
		reason = CNA_COUNT_RX_QUARANTINED;
	} else if (!t_packet_read(direction, frame, length, &packet)) {
		reason = CNA_COUNT_RX_UNJUDGED;
	} else if (packet.is_arp || t_rules_accept(&rules, &packet, length)) {
		return true;
	} else {
		reason = CNA_COUNT_RX_FIREWALLED;
	}
	/* Each reason's two counters stand in the order of the directions. */
	cna_count((uint32_t)reason + (uint32_t)direction, 1U);
	return false;
}

bool t_firewall_passes(enum cna_direction direction, const uint8_t *frame,
		       size_t length)
{
	return !firewall.active || judge(direction, frame, length);
}
