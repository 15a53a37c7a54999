/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The firewall's rules, as a trusted service hands them to the monitor. */

#ifndef CNA_POLICY_H
#define CNA_POLICY_H

#include <stdint.h>

#define CNA_POLICY_VERSION 1U
#define CNA_RULES_MAX	   64U
#define CNA_ADDRESS_SIZE   16U

enum cna_direction {
	CNA_TO_LINUX,
	CNA_FROM_LINUX,
	CNA_DIRECTIONS
};
enum cna_action {
	CNA_ACCEPT,
	CNA_DROP,
	CNA_LIMIT
};
enum cna_family {
	CNA_ANY_FAMILY = 0,
	CNA_IPV4 = 4,
	CNA_IPV6 = 6
};

#define CNA_ANY_PROTOCOL 0xffffU

/* One end of a packet. Length 0 and ports 0 to 65535 match anything. */
struct cna_match {
	uint8_t address[CNA_ADDRESS_SIZE]; /* IPv4 uses the first four bytes */
	uint16_t prefix_length;
	uint16_t first_port;
	uint16_t last_port;
	uint16_t reserved; /* 0 */
};

struct cna_rule {
	uint8_t direction;
	uint8_t action;
	uint8_t family;
	uint8_t reserved[3]; /* 0 */
	uint16_t protocol;
	struct cna_match source;
	struct cna_match destination;
	uint32_t packets_per_second; /* CNA_LIMIT only, else 0 */
	uint32_t burst;
};

/* The first rule that matches decides. */
struct cna_policy {
	uint32_t version;
	uint16_t rule_count;
	uint8_t default_action[CNA_DIRECTIONS]; /* accept or drop */
	struct cna_rule rules[CNA_RULES_MAX];
};

struct cna_rule_counters {
	uint64_t packets; /* that matched */
	uint64_t bytes;
	uint64_t dropped;
};

#endif /* CNA_POLICY_H */
