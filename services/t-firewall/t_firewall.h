/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* T-Firewall: the quarantine, and the rules for Linux's traffic. */

#ifndef T_FIREWALL_H
#define T_FIREWALL_H

#include "cna_state.h"

void t_firewall_init(struct cna *cna);
/* Ends a quarantine whose time is up. */
void t_firewall_tick(struct cna *cna, uint64_t now_us);

/* Both return what the calls of the same names in cna/manage.h do. */
int t_firewall_set_quarantine(struct cna *cna, uint64_t ends_us);
int t_firewall_set_policy(struct cna *cna, const struct cna_policy *policy);

/* Counts the frame if it does not pass. It has at least CNA_FRAME_MIN bytes. */
bool t_firewall_judge(struct cna *cna, enum cna_direction direction,
		      const uint8_t *frame, size_t length);

static inline bool t_firewall_passes(struct cna *cna,
				     enum cna_direction direction,
				     const uint8_t *frame, size_t length)
{
	return !cna->firewall.active ||
	       t_firewall_judge(cna, direction, frame, length);
}

static inline enum cna_quarantine t_firewall_quarantine(const struct cna *cna)
{
	const struct t_firewall *firewall = &cna->firewall;

	if ((firewall->quarantine == CNA_QUARANTINE_OFF) &&
	    firewall->rules_lost) {
		return CNA_QUARANTINE_AFTER_RESET;
	}
	return firewall->quarantine;
}

#endif /* T_FIREWALL_H */
