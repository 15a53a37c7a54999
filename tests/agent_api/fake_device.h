/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Stands in for the monitor and the transport, below the HTTP server. */

#ifndef FAKE_DEVICE_H
#define FAKE_DEVICE_H

#include <cna/manage.h>

#include "api.h"
#include "fake_update.h"
#include "keeper.h"

struct fake_device {
	struct cna_status status;
	struct cna_policy policy;
	struct cna_rule_counters rule_counters[CNA_RULES_MAX];
	struct api_transport transport;
	struct cna_firmware_report firmware; /* if the transport points to it */
	struct api_refusal refusals[API_REFUSALS_MAX];
	struct caller caller;
	enum keeping keeping; /* of the changes after stored_changes */
	uint64_t stored_changes;
	uint64_t now_us;
	uint64_t changes;    /* calls that set a policy or a quarantine */
	uint64_t good_calls; /* before every call fails */
	bool has_store;
	bool forgetful; /* changes would not outlast a reset */
};

extern struct fake_device device;

void fake_device_boot(void);
void fake_device_add_store(void);
void fake_device_open(struct api_connection *connection);

#endif /* FAKE_DEVICE_H */
