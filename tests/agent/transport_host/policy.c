/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The calls of cna/manage.h about a policy, on the monitor's own quarantine. */

#include <string.h>

/* As source, since its state must outlast the process. */
#include "lifecycle/quarantine.c" /* NOLINT(bugprone-suspicious-include) */
#include "machine.h"
#include "policy_check.h"

_Static_assert(sizeof(quarantine) <= sizeof(machine->monitor.quarantine),
	       "the machine has room for it");

static bool has_store(void)
{
	return (cna_manifest_number("agent.store") != 0U) &&
	       (machine->chip.device.origin >= CNA_ORIGIN_FUSES);
}

uint32_t cna_port_boot_flags(void)
{
	uint32_t flags = machine->chip.kept_flags;

	if (cna_manifest_number("firewall.quarantine_at_boot") != 0U) {
		flags |= CNA_BOOT_QUARANTINE;
	}
	if (has_store()) {
		flags |= CNA_BOOT_STORE;
	}
	return flags;
}

bool cna_port_keep_flags(uint32_t flags)
{
	if (machine->chip.snvs_fails != 0U) {
		return false;
	}
	machine->chip.kept_flags = flags;
	return true;
}

bool t_firewall_has_rules(void)
{
	const struct cna_policy *policy = &machine->monitor.policy;

	return (policy->rule_count != 0U) ||
	       (policy->default_action[CNA_TO_LINUX] != CNA_ACCEPT) ||
	       (policy->default_action[CNA_FROM_LINUX] != CNA_ACCEPT);
}

/* There is no Linux here. */
void t_firewall_cut_off(bool is_cut_off)
{
	(void)is_cut_off;
}

void policy_begin(bool is_boot)
{
	if (!is_boot) {
		(void)memcpy(&quarantine, machine->monitor.quarantine,
			     sizeof(quarantine));
		return;
	}
	machine->monitor.policy.version = CNA_POLICY_VERSION;
	quarantine_init();
}

void policy_tick(void)
{
	quarantine_tick(machine->monitor.now_us);
}

void policy_end(void)
{
	(void)memcpy(machine->monitor.quarantine, &quarantine,
		     sizeof(quarantine));
}

int cna_get_status(struct cna_status *status)
{
	*status = machine->monitor.status;
	quarantine_describe(status);
	status->rule_count = machine->monitor.policy.rule_count;
	return CNA_OK;
}

int cna_set_quarantine(uint64_t ends_us)
{
	return quarantine_set(ends_us);
}

int cna_set_policy(const struct cna_policy *policy)
{
	if (!cna_policy_is_valid(policy)) {
		machine->monitor.status.counters[CNA_COUNT_BAD_POLICIES]++;
		return CNA_E_INVALID;
	}
	machine->monitor.policy = *policy;
	return quarantine_note_rules();
}

int cna_get_policy(struct cna_policy *policy,
		   struct cna_rule_counters counters[CNA_RULES_MAX])
{
	*policy = machine->monitor.policy;
	(void)memset(counters, 0, CNA_RULES_MAX * sizeof(*counters));
	return CNA_OK;
}
