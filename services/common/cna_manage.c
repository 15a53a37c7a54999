/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The calls of cna/manage.h that the core answers. Each takes the lock. */

#include <string.h>

#include "t_firewall.h"
#include "t_mmio.h"
#include "t_rules.h"

_Static_assert(CNA_COUNTERS <= CNA_STATUS_COUNTERS, "status has every counter");

/* From the counters, which spares the frames' path a look at the clock. */
static void note_linux_traffic(struct cna *cna, uint64_t now_us)
{
	uint64_t frames = cna->counters[CNA_COUNT_LINUX_TX] +
			  cna->counters[CNA_COUNT_LINUX_RX];

	if (frames != cna->linux_moved.frames) {
		cna->linux_moved.frames = frames;
		cna->linux_moved.seen_us = now_us;
	}
}

void cna_manage_tick(struct cna *cna, uint64_t now_us)
{
	note_linux_traffic(cna, now_us);
	t_firewall_tick(cna, now_us);
}

static uint32_t mbps_of(uint32_t mode)
{
	if ((mode & T_LINK_1000) != 0U) {
		return 1000U;
	}
	return ((mode & T_LINK_100) != 0U) ? 100U : 10U;
}

int cna_get_status(struct cna_status *status)
{
	struct cna *cna = cna_lock();

	note_linux_traffic(cna, cna_port_now_us());
	(void)memset(status, 0, sizeof(*status));
	status->missing_protections = cna->setup.missing_protections;
	if (cna->link.resolved) {
		status->link_mbps = mbps_of(cna->link.mode);
		status->full_duplex = cna->link.mode & T_LINK_FULL;
	}
	status->link_ups = cna->link.ups;
	status->quarantine = t_firewall_quarantine(cna);
	status->quarantine_ends_us = cna->firewall.ends_us;
	status->rule_count = t_rules_count();
	status->rules_lost = cna->firewall.rules_lost ? 1U : 0U;
	status->linux_moved_us = (cna->linux_moved.frames != 0U)
					 ? cna->linux_moved.seen_us
					 : CNA_NEVER;
	cna_port_copy(status->counters, cna->counters, sizeof(cna->counters));
	cna_unlock(cna);
	return CNA_OK;
}

int cna_set_quarantine(uint64_t ends_us)
{
	struct cna *cna = cna_lock();
	int result = t_firewall_set_quarantine(cna, ends_us);

	cna_unlock(cna);
	return result;
}

int cna_set_policy(const struct cna_policy *policy)
{
	struct cna *cna = cna_lock();
	int result = t_firewall_set_policy(cna, policy);

	cna_unlock(cna);
	return result;
}

int cna_get_policy(struct cna_policy *policy,
		   struct cna_rule_counters counters[CNA_RULES_MAX])
{
	struct cna *cna = cna_lock();

	t_rules_get(policy, counters);
	cna_unlock(cna);
	return CNA_OK;
}
