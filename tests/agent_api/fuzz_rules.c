/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * A rule set is refused with a printable reason, or else the monitor accepts it
 * and it survives being written and read again.
 */

#include <string.h>

#include "fake_device.h"
#include "oracle.h"
#include "rules.h"
#include "policy_check.h"

static void check_reason(const struct text *reason)
{
	REQUIRE((reason->length > 0U) && !reason->truncated);
	for (size_t i = 0U; i < reason->length; i++) {
		REQUIRE((reason->data[i] >= ' ') && (reason->data[i] <= '~'));
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static char json[API_BODY_MAX];
	char buffer[API_REASON_SIZE];
	struct text reason = text_in(buffer, sizeof(buffer));
	struct text written = text_in(json, sizeof(json));
	struct cna_policy first;
	struct cna_policy second;

	if (!rules_read((struct span){ (const char *)data, size }, &first,
			&reason)) {
		check_reason(&reason);
		return 0;
	}
	REQUIRE(reason.length == 0U);
	REQUIRE(cna_policy_is_valid(&first));

	rules_write(&written, &first, device.rule_counters);
	REQUIRE(rules_read((struct span){ written.data, written.length },
			   &second, &reason));
	REQUIRE(memcmp(&first, &second, sizeof(first)) == 0);
	return 0;
}
