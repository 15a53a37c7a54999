/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The firewall's rules, as the SDK compiles them for the monitor. */

#ifndef CNA_RULES_H
#define CNA_RULES_H

#include <stdbool.h>
#include <stdint.h>

#ifndef CNA_RULES_MAX /* the proofs choose fewer */
#define CNA_RULES_MAX 64U
#endif

enum cna_direction {
	CNA_TO_LINUX,
	CNA_FROM_LINUX,
	CNA_DIRECTIONS
};
enum cna_family {
	CNA_ANY_FAMILY = 0,
	CNA_IPV4 = 4,
	CNA_IPV6 = 6
};

#define CNA_PROTOCOL_ROUTING  43U
#define CNA_PROTOCOL_FRAGMENT 44U
#define CNA_PROTOCOL_AH	      51U
#define CNA_PROTOCOL_NOT_IP   256U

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
 * Addresses are big-endian words, IPv4's at the top of the first. The order
 * lets most comparisons end early.
 */
enum {
	CNA_SOURCE_HIGH,
	CNA_DESTINATION_HIGH,
	CNA_SOURCE_LOW,
	CNA_DESTINATION_LOW,
	CNA_ADDRESS_WORDS
};

/*
 * All else is ranges, packed into one word with a guard bit above each field.
 * One subtraction then compares them all. The source port is lowest.
 */
#define CNA_DESTINATION_SHIFT 17U
#define CNA_PROTOCOL_SHIFT    34U
#define CNA_FAMILY_SHIFT      44U
#define CNA_DIRECTION_SHIFT   48U
#define CNA_GUARDS	      0x0002880200010000ULL /* bits 16, 33, 43, 47 and 49 */

static inline uint64_t cna_pack(uint64_t direction, uint64_t family,
				uint64_t protocol, uint64_t source_port,
				uint64_t destination_port)
{
	return (direction << CNA_DIRECTION_SHIFT) |
	       (family << CNA_FAMILY_SHIFT) | (protocol << CNA_PROTOCOL_SHIFT) |
	       (destination_port << CNA_DESTINATION_SHIFT) | source_port;
}

struct cna_prefix_word {
	uint64_t value;
	uint64_t mask;
};

struct cna_matcher {
	uint64_t low;
	uint64_t high;	    /* with the guard bits set */
	uint64_t restricts; /* 0 for an accept, else all ones */
	struct cna_prefix_word words[CNA_ADDRESS_WORDS];
};

/* A bucket counts millionths of a packet, so a microsecond adds its rate. */
#define CNA_TOKEN 1000000U

struct cna_bucket {
	uint64_t packets_per_second; /* 0: the rule is no limit */
	uint64_t capacity;
	uint64_t tokens;
	uint64_t filled_us;
};

struct cna_rule_counters {
	uint64_t packets; /* that matched */
	uint64_t bytes;
	uint64_t dropped;
};

/* Only `count` can harm the monitor. The rest merely decides Linux's fate. */
struct cna_rule_table {
	struct cna_matcher matchers[CNA_RULES_MAX];
	struct cna_bucket buckets[CNA_RULES_MAX];
	struct cna_rule_counters counters[CNA_RULES_MAX];
	uint32_t count;
	uint16_t drops_by_default[CNA_DIRECTIONS];
};

#endif /* CNA_RULES_H */
