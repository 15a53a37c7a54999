/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * The part is a struct cna_policy without its unused rules, so it starts with
 * its version. It is empty if nothing restricts Linux. Whatever else it holds
 * means that the rules are lost.
 */

#include <stddef.h>
#include <string.h>

#include "store/store.h"
#include "stored_rules.h"

#define HEAD_SIZE offsetof(struct cna_policy, rules)

static size_t size_of(const struct cna_policy *policy)
{
	return HEAD_SIZE + (policy->rule_count * sizeof(policy->rules[0]));
}

static bool restricts(const struct cna_policy *policy)
{
	return (policy->rule_count != 0U) ||
	       (policy->default_action[CNA_TO_LINUX] != CNA_ACCEPT) ||
	       (policy->default_action[CNA_FROM_LINUX] != CNA_ACCEPT);
}

/* False if they are lost. */
static bool read_part(struct cna_policy *policy)
{
	struct store_bytes part = store_get(STORE_RULES);

	*policy = (struct cna_policy){ .version = CNA_POLICY_VERSION };
	if (part.size == 0U) {
		return true;
	}
	if (part.size > sizeof(*policy)) {
		return false;
	}
	(void)memcpy(policy, part.bytes, part.size);
	return (policy->version == CNA_POLICY_VERSION) &&
	       (part.size == size_of(policy));
}

void stored_rules_keep(void)
{
	struct cna_rule_counters counters[CNA_RULES_MAX];
	struct cna_policy in_force;

	if (cna_get_policy(&in_force, counters) != CNA_OK) {
		stored_rules_mark_lost();
		return;
	}
	store_put(STORE_RULES, &in_force,
		  restricts(&in_force) ? size_of(&in_force) : 0U);
}

void stored_rules_mark_lost(void)
{
	static const uint8_t no_version;

	store_put_unasked(STORE_RULES, &no_version, sizeof(no_version));
}

bool stored_rules_are_lost(void)
{
	struct cna_policy policy;

	return !read_part(&policy);
}

bool stored_rules_load(void)
{
	struct cna_policy policy;
	int result;

	if (!read_part(&policy) || !restricts(&policy)) {
		return false;
	}
	result = cna_set_policy(&policy);
	if ((result != CNA_OK) && (result != CNA_E_AGAIN)) {
		stored_rules_mark_lost();
		return false;
	}
	return true;
}
