/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The service's calls about the status and the firewall. Each takes the lock.
 */

#include <string.h>

#include "cna_counters.h"
#include "cna_settings.h"
#include "enet_mac.h"
#include "mii.h"
#include "quarantine.h"
#include "t_firewall.h"

_Static_assert(CNA_COUNTERS_NOW <= CNA_STATUS_COUNTERS,
	       "status has every counter");

static bool is_linux_off;

void cna_note_linux_off(void)
{
	cna_port_lock();
	is_linux_off = true;
	cna_port_unlock();
}

int cna_get_status(struct cna_status *status)
{
	const struct mii_link *link = mii_link();

	(void)memset(status, 0, sizeof(*status));
	cna_port_lock();
	status->missing_protections = cna_settings()->missing_protections;
	if (link->resolved) {
		status->link_mbps = link->mode & ~ENET_MODE_FULL;
		status->full_duplex = link->mode & ENET_MODE_FULL;
	}
	status->link_ups = link->ups;
	status->linux_off = is_linux_off ? 1U : 0U;
	quarantine_describe(status);
	status->rule_count = t_firewall_rules()->count;
	status->linux_moved_us = cna_counters_linux_moved_us(cna_port_now_us());
	cna_port_copy(status->counters, cna_counters(),
		      CNA_COUNTERS_NOW * sizeof(uint64_t));
	cna_port_unlock();
	return CNA_OK;
}

int cna_set_quarantine(uint64_t ends_us)
{
	int result;

	cna_port_lock();
	result = quarantine_set(ends_us);
	cna_port_unlock();
	return result;
}

int cna_load_rules(const struct cna_rule_table *table)
{
	int result = CNA_E_INVALID;

	cna_port_lock();
	/* guard: rule-count */
	if (table->count > CNA_RULES_MAX) {
		cna_count(CNA_COUNT_BAD_POLICIES, 1U);
	} else {
		t_firewall_load(table);
		result = quarantine_note_rules();
	}
	cna_port_unlock();
	return result;
}

int cna_read_rules(struct cna_rule_table *table)
{
	cna_port_lock();
	cna_port_copy(table, t_firewall_rules(), sizeof(*table));
	cna_port_unlock();
	return CNA_OK;
}
