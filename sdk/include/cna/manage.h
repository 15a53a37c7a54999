/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The calls with which a trusted service manages the device. */

#ifndef CNA_MANAGE_H
#define CNA_MANAGE_H

#include <cna/manage_calls.h>
#include <cna/policy.h>

#define CNA_MANAGE_VERSION 1U

/*
 * Swaps in the whole set, or returns CNA_E_INVALID and keeps the old one.
 * CNA_E_AGAIN is as from cna_set_quarantine().
 */
int cna_set_policy(const struct cna_policy *policy);
int cna_get_policy(struct cna_policy *policy,
		   struct cna_rule_counters counters[CNA_RULES_MAX]);

#endif /* CNA_MANAGE_H */
