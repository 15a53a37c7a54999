/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* What the monitor and the transport tell about the device, at one time. */

#ifndef REPORT_H
#define REPORT_H

#include <cna/update.h>

#include "transport.h"

#define API_VERSION 1U

struct report {
	struct cna_status status;
	struct cna_update_status update;
	struct cna_endpoint endpoint;
	struct api_transport transport;
	uint64_t now_us;
	const char *quarantine_reason; /* NULL: the status has it */
};

void report_init(api_describe_fn *describe_transport);

/* For each request that is answered with a 4xx, on any connection. */
void report_count_refused_request(void);

/* Returns an enum cna_result. */
int report_take(struct report *report);

/* NULL until the boot loader has described it. */
const struct cna_firmware_report *report_firmware(void);

/* The monitor's, the transport's and our own. False past the last. */
bool report_refusal(const struct report *report, size_t index,
		    struct api_refusal *refusal);

/* False for a CNA_PROTECT_* that the configuration leaves off. */
bool report_has_checked(const struct report *report, uint32_t protection);

/* Rounded up, so that a time of 60 s is answered with 60. */
uint64_t report_seconds_until(const struct report *report, uint64_t ends_us);

/* False if Linux has never moved a frame. */
bool report_linux_silent_us(const struct report *report, uint64_t *us);

#endif /* REPORT_H */
