/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The firewall's rules, as a trusted service writes them. */

#ifndef CNA_POLICY_H
#define CNA_POLICY_H

#include <cna/rules.h>

#define CNA_POLICY_VERSION 1U
#define CNA_ADDRESS_SIZE   16U
#define CNA_RATE_MAX	   1000000U
#define CNA_ANY_PROTOCOL   0xffffU

enum cna_action {
	CNA_ACCEPT,
	CNA_DROP,
	CNA_LIMIT
};

/* TCP, UDP, DCCP, SCTP and UDP-Lite. Only their rules may name ports. */
static inline bool cna_has_ports(uint32_t protocol)
{
	return (protocol == 6U) || (protocol == 17U) || (protocol == 33U) ||
	       (protocol == 132U) || (protocol == 136U);
}

/*
 * One end of a packet. Length 0 and ports 0 to 65535 match anything. A prefix
 * needs a family, and the address has no bit set beyond it.
 */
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
	/* Both are 1 to CNA_RATE_MAX with CNA_LIMIT, and otherwise 0. */
	uint32_t packets_per_second;
	uint32_t burst;
};

/* The first rule that matches decides. */
struct cna_policy {
	uint32_t version;
	uint16_t rule_count;
	uint8_t default_action[CNA_DIRECTIONS]; /* accept or drop */
	struct cna_rule rules[CNA_RULES_MAX];
};

#endif /* CNA_POLICY_H */
