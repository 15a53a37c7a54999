/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <cna/manage.h>

#include "custody.h"
#include "firewall.h"
#include "rules.h"

static enum http_status answer_rules(struct exchange *exchange,
				     struct cna_policy *scratch)
{
	struct cna_rule_counters counters[CNA_RULES_MAX];
	int result = cna_get_policy(scratch, counters);

	if (result != CNA_OK) {
		return exchange_monitor_failed(exchange, result);
	}
	rules_write(&exchange->answer, scratch, counters);
	return HTTP_OK;
}

enum http_status firewall_get(struct exchange *exchange)
{
	struct cna_policy policy;

	return answer_rules(exchange, &policy);
}

enum http_status firewall_put(struct exchange *exchange)
{
	const struct policy_custody *custody = custody_of_policy();
	struct cna_policy policy;
	int result;

	if (!rules_read(exchange->body, &policy, &exchange->reason)) {
		return HTTP_BAD_REQUEST;
	}
	result = cna_set_policy(&policy);
	if ((result == CNA_OK) || (result == CNA_E_AGAIN)) {
		exchange_note(
			exchange,
			"loaded %u firewall rule%s, default in %s, out %s",
			policy.rule_count, (policy.rule_count == 1U) ? "" : "s",
			rule_actions[policy.default_action[CNA_TO_LINUX]],
			rule_actions[policy.default_action[CNA_FROM_LINUX]]);
		if (custody != NULL) {
			custody->keep_rules();
			exchange->awaits_store = true;
		}
	}
	if (result != CNA_OK) {
		return exchange_monitor_failed(exchange, result);
	}
	return answer_rules(exchange, &policy);
}
