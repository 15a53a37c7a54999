/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The firewall's rules, as a trusted service hands them to the monitor. */

#ifndef CNA_POLICY_H
#define CNA_POLICY_H

#include <stdbool.h>
#include <stdint.h>

#define CNA_POLICY_VERSION 1U
#define CNA_ADDRESS_SIZE   16U
#define CNA_RATE_MAX	   1000000U
#ifndef CNA_RULES_MAX /* the proofs choose fewer */
#define CNA_RULES_MAX 64U
#endif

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

#define CNA_PROTOCOL_ROUTING  43U
#define CNA_PROTOCOL_FRAGMENT 44U
#define CNA_PROTOCOL_AH	      51U
#define CNA_ANY_PROTOCOL      0xffffU

/* TCP, UDP, DCCP, SCTP and UDP-Lite. Only their rules may name ports. */
static inline bool cna_has_ports(uint32_t protocol)
{
	return (protocol == 6U) || (protocol == 17U) || (protocol == 33U) ||
	       (protocol == 132U) || (protocol == 136U);
}

/*
 * Rules see the protocol behind these, so none may name one. The others are
 * hop-by-hop and destination options, mobility, HIP and Shim6 (RFC 7045).
 */
static inline bool cna_is_extension_header(uint32_t protocol)
{
	return (protocol == CNA_PROTOCOL_ROUTING) ||
	       (protocol == CNA_PROTOCOL_FRAGMENT) ||
	       (protocol == CNA_PROTOCOL_AH) || (protocol == 0U) ||
	       (protocol == 60U) || (protocol == 135U) || (protocol == 139U) ||
	       (protocol == 140U);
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

struct cna_rule_counters {
	uint64_t packets; /* that matched */
	uint64_t bytes;
	uint64_t dropped;
};

#endif /* CNA_POLICY_H */
