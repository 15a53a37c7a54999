/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* What the firewall's tests share. Frames go through the whole core. */

#ifndef FIREWALL_H
#define FIREWALL_H

#include <cna/manage.h>

#include "packet.h"
#include "system.h"

#define PEER_4	"198.51.100.7"
#define LINUX_4 "192.0.2.1"
#define PEER_6	"2001:db8:1::7"
#define LINUX_6 "2001:db8:2::1"

/* Loads each rule twice, once for each direction. */
#define LOAD(fallback, ...)                                                \
	load_both_ways(fallback, (const struct cna_rule[]){ __VA_ARGS__ }, \
		       ARRAY_SIZE(((const struct cna_rule[]){ __VA_ARGS__ })))

#define assert_passes(frame)  assert_int_equal(ways_passed(frame), 2)
#define assert_dropped(frame) assert_int_equal(ways_passed(frame), 0)

void load_both_ways(enum cna_action fallback, const struct cna_rule *rules,
		    size_t count);
struct cna_rule any_rule(enum cna_action action);
struct cna_rule port_rule(enum cna_action action, uint8_t protocol,
			  uint16_t destination_port);
struct frame packet_to(enum cna_family family, uint8_t protocol, uint16_t port);

bool passes(enum cna_direction direction, struct frame frame);
unsigned int ways_passed(struct frame frame);

struct cna_status status(void);
struct cna_rule_counters counters_of(size_t rule);

#endif /* FIREWALL_H */
