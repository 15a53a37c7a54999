/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* docs/reference/firewall.md, done the slow way, sharing no core code. */

#ifndef REFERENCE_H
#define REFERENCE_H

#include <cna/policy.h>

#include "frame.h"

#define UNKNOWN (-1)
#define NOT_IP	(-2)

struct reading {
	bool refused;
	bool arp;
	int direction;
	int family;
	uint8_t addresses[2][16];
	int stated_protocol;
	int protocol;
	int ports[2];
	bool neighbourly;
	bool fragment;
	bool later;
	uint32_t id;
};

struct reading reference_read(int direction, const struct frame *frame);
/* Gives a later fragment what the first showed, if they are of one datagram. */
void reference_follow(struct reading *reading, const struct reading *earlier);

/* With a stopped clock. It counts in `counters`, which also hold the limits. */
bool reference_accepts(const struct cna_policy *policy,
		       const struct reading *reading, size_t length,
		       struct cna_rule_counters *counters);

#endif /* REFERENCE_H */
