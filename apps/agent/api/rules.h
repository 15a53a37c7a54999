/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* A rule set as JSON. Whatever is written can be read back. */

#ifndef RULES_H
#define RULES_H

#include <cna/policy.h>

#include "span.h"
#include "text.h"

#define RULES_VERSION 1U

enum policy_key {
	POLICY_VERSION,
	POLICY_DEFAULT,
	POLICY_RULES,
	POLICY_STORED, /* ignored, so that an answer can be sent back */
};

enum rule_key {
	KEY_DIRECTION,
	KEY_ACTION,
	KEY_FAMILY,
	KEY_PROTOCOL,
	KEY_SOURCE,
	KEY_DESTINATION,
	KEY_SOURCE_PORTS,
	KEY_DESTINATION_PORTS,
	KEY_PACKETS_PER_SECOND,
	KEY_BURST,
	KEY_COUNTERS,
};

enum rule_counter {
	RULE_PACKETS,
	RULE_BYTES,
	RULE_DROPPED,
	RULE_COUNTERS
};

/* Each is indexed by its enum, and ends with NULL. */
extern const char *const policy_keys[];
extern const char *const rule_keys[];
extern const char *const rule_counter_keys[];
extern const char *const rule_directions[];
extern const char *const rule_actions[];
/* Indexed by whether it is IPv6. */
extern const char *const rule_families[];

uint64_t rule_counter_value(const struct cna_rule_counters *counters,
			    enum rule_counter kind);

/* If it fails, the reason names the rule and the key. */
bool rules_read(struct span json, struct cna_policy *policy,
		struct text *reason);
void rules_write(struct text *out, const struct cna_policy *policy,
		 const struct cna_rule_counters *counters);

#endif /* RULES_H */
