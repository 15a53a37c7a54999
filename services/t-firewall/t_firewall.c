/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "t_firewall.h"
#include "t_packet.h"
#include "t_rules.h"

static bool is_quarantined(const struct cna *cna)
{
	return t_firewall_quarantine(cna) != CNA_QUARANTINE_OFF;
}

/* Lost rules still count, or a second reset would shed them. */
static uint32_t flags_to_keep(const struct t_firewall *firewall)
{
	uint32_t flags = 0U;

	if ((firewall->quarantine == CNA_QUARANTINE_REQUESTED) ||
	    (firewall->quarantine == CNA_QUARANTINE_AFTER_RESET)) {
		flags |= CNA_KEPT_QUARANTINE;
	}
	if (firewall->has_rules || firewall->rules_lost) {
		flags |= CNA_KEPT_RULES;
	}
	return flags;
}

/* Every change of policy ends here. */
static int commit(struct cna *cna)
{
	struct t_firewall *firewall = &cna->firewall;

	firewall->active = firewall->has_rules || is_quarantined(cna);
	firewall->kept = cna_port_keep_flags(flags_to_keep(firewall));
	return firewall->kept ? CNA_OK : CNA_E_AGAIN;
}

void t_firewall_init(struct cna *cna)
{
	struct t_firewall *firewall = &cna->firewall;
	uint32_t flags = cna_port_boot_flags();

	t_rules_init();
	t_packet_init();
	if ((flags & CNA_KEPT_QUARANTINE) != 0U) {
		firewall->quarantine = CNA_QUARANTINE_AFTER_RESET;
	} else if ((flags & CNA_BOOT_QUARANTINE) != 0U) {
		firewall->quarantine = CNA_QUARANTINE_AT_BOOT;
	}
	firewall->ends_us = CNA_NEVER;
	firewall->rules_lost = (flags & CNA_KEPT_RULES) != 0U;
	firewall->active = is_quarantined(cna);
	firewall->kept = true;
}

static int end_quarantine(struct cna *cna)
{
	cna->firewall.quarantine = CNA_QUARANTINE_OFF;
	cna->firewall.ends_us = CNA_NEVER;
	return commit(cna);
}

void t_firewall_tick(struct cna *cna, uint64_t now_us)
{
	if (now_us >= cna->firewall.ends_us) {
		(void)end_quarantine(cna);
	} else if (!cna->firewall.kept) {
		(void)commit(cna);
	}
}

int t_firewall_set_quarantine(struct cna *cna, uint64_t ends_us)
{
	if (ends_us == 0U) {
		/* Or Linux would have shed its rules by rebooting. */
		return cna->firewall.rules_lost ? CNA_E_DENIED
						: end_quarantine(cna);
	}
	cna->firewall.quarantine = CNA_QUARANTINE_REQUESTED;
	cna->firewall.ends_us = ends_us;
	return commit(cna);
}

int t_firewall_set_policy(struct cna *cna, const struct cna_policy *policy)
{
	if (!t_policy_is_valid(policy)) {
		cna->counters[CNA_COUNT_BAD_POLICIES]++;
		return CNA_E_INVALID;
	}
	t_rules_load(policy);
	cna->firewall.has_rules =
		(policy->rule_count != 0U) ||
		(policy->default_action[CNA_TO_LINUX] != CNA_ACCEPT) ||
		(policy->default_action[CNA_FROM_LINUX] != CNA_ACCEPT);
	cna->firewall.rules_lost = false;
	return commit(cna);
}

bool t_firewall_judge(struct cna *cna, enum cna_direction direction,
		      const uint8_t *frame, size_t length)
{
	struct t_packet packet;
	enum cna_counter reason;

	if (is_quarantined(cna)) {
		reason = CNA_COUNT_RX_QUARANTINED;
	} else if (!t_packet_read(direction, frame, length, &packet)) {
		reason = CNA_COUNT_RX_UNJUDGED;
	} else if (packet.is_arp || t_rules_accept(&packet, length)) {
		return true;
	} else {
		reason = CNA_COUNT_RX_FIREWALLED;
	}
	/* Each reason's two counters stand in the order of the directions. */
	cna->counters[(uint32_t)reason + (uint32_t)direction]++;
	return false;
}
