/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <cna/port.h>

#include "quarantine.h"
#include "t_firewall.h"

static struct quarantine {
	enum cna_quarantine reason;
	uint64_t ends_us;
	bool rules_lost; /* in a reset, which quarantines Linux too */
	bool unkept;	 /* the port does not hold the flags for this state */
} quarantine;

static enum cna_quarantine reason_in_force(void)
{
	if ((quarantine.reason == CNA_QUARANTINE_OFF) &&
	    quarantine.rules_lost) {
		return CNA_QUARANTINE_AFTER_RESET;
	}
	return quarantine.reason;
}

/* Lost rules still count, or a second reset would shed them. */
static uint32_t flags_to_keep(void)
{
	uint32_t flags = 0U;

	if ((quarantine.reason == CNA_QUARANTINE_REQUESTED) ||
	    (quarantine.reason == CNA_QUARANTINE_AFTER_RESET)) {
		/* guard: quarantine-kept */
		flags |= CNA_KEPT_QUARANTINE;
	}
	if (t_firewall_has_rules() || quarantine.rules_lost) {
		flags |= CNA_KEPT_RULES;
	}
	return flags;
}

/* Every change of policy ends here. */
static int commit(void)
{
	t_firewall_cut_off(reason_in_force() != CNA_QUARANTINE_OFF);
	quarantine.unkept = !cna_port_keep_flags(flags_to_keep());
	return quarantine.unkept ? CNA_E_AGAIN : CNA_OK;
}

static int change(enum cna_quarantine reason, uint64_t ends_us)
{
	quarantine.reason = reason;
	quarantine.ends_us = ends_us;
	return commit();
}

void quarantine_init(void)
{
	uint32_t flags = cna_port_boot_flags();

	quarantine = (struct quarantine){ .ends_us = CNA_NEVER };
	if ((flags & CNA_KEPT_QUARANTINE) != 0U) {
		quarantine.reason = CNA_QUARANTINE_AFTER_RESET;
	} else if ((flags & CNA_BOOT_QUARANTINE) != 0U) {
		quarantine.reason = CNA_QUARANTINE_AT_BOOT;
	} else if ((flags & CNA_BOOT_STORE) != 0U) {
		quarantine.reason = CNA_QUARANTINE_FOR_STORE;
	}
	/* guard: lost-rules */
	quarantine.rules_lost = (flags & CNA_KEPT_RULES) != 0U;
	t_firewall_cut_off(reason_in_force() != CNA_QUARANTINE_OFF);
}

void quarantine_tick(uint64_t now_us)
{
	if (now_us >= quarantine.ends_us) {
		(void)change(CNA_QUARANTINE_OFF, CNA_NEVER);
	} else if (quarantine.unkept) {
		(void)commit();
	}
}

void quarantine_describe(struct cna_status *status)
{
	status->quarantine = reason_in_force();
	status->quarantine_ends_us = quarantine.ends_us;
	status->rules_lost = quarantine.rules_lost ? 1U : 0U;
}

int quarantine_set(uint64_t ends_us)
{
	if (ends_us != 0U) {
		return change(CNA_QUARANTINE_REQUESTED, ends_us);
	}
	/* Or Linux would have shed its rules by rebooting. */
	if (quarantine.rules_lost) {
		return CNA_E_DENIED;
	}
	return change(CNA_QUARANTINE_OFF, CNA_NEVER);
}

int quarantine_note_rules(void)
{
	quarantine.rules_lost = false;
	return commit();
}
