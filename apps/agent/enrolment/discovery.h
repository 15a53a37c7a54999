/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Answers a factory's search for new devices: docs/reference/enrolment.md. */

#ifndef DISCOVERY_H
#define DISCOVERY_H

#include <cna/device.h>

/* These numbers are on the wire. */
enum discovery_state {
	DISCOVERY_NEW = 1,
	DISCOVERY_ENROLLED,
	DISCOVERY_NO_SECRET,
	DISCOVERY_DEVELOPMENT_KEY,
	DISCOVERY_NOT_READY,
};

void discovery_init(const struct cna_device *device,
		    enum discovery_state (*get_state)(void));

/* Queries that were malformed, from afar, or too many. */
uint64_t discovery_refusals(void);

#endif /* DISCOVERY_H */
