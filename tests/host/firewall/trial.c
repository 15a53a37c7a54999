/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <stdlib.h>
#include <string.h>

#include <cna/service.h>

#include "packet.h"
#include "policy_check.h"
#include "policy_compile.h"
#include "reference.h"
#include "require.h"
#include "bss.h"
#include "t_firewall.h"
#include "trial.h"

#define PICK(array) ((array)[take() % ARRAY_SIZE(array)])

/* Few values, and close ones, so that rules match and narrowly miss. */
static const char *const ADDRESSES[2][4] = {
	{ "10.0.0.1", "10.0.0.2", "10.128.0.1", "138.0.0.1" },
	{ "2001:db8::1", "2001:db8::2", "2001:db8:0:1:8000::1", "ff02::1" },
};
static const uint16_t LENGTHS[] = { 0,	0,  0,	0,  1,	 9,  31,
				    32, 63, 64, 65, 127, 128 };
static const uint8_t PROTOCOLS[] = { TCP, TCP, UDP, UDP, 132, ICMPV6, 255 };
/* The fifth starts a neighbour solicitation. */
static const uint16_t PORTS[] = { 0, 21, 22, 23, 0x8700, 65535 };
static const uint8_t EXTENSIONS[] = { AH,      HOP_BY_HOP, ROUTING, FRAGMENT,
				      OPTIONS, 135,	   139,	    140 };

struct trial_tally trial_tally;

static const uint8_t *input;
static size_t input_left;

static unsigned int take(void)
{
	if (input_left == 0) {
		return 0;
	}
	input_left--;
	return *input++;
}

static void choose_end(struct cna_rule *rule, struct cna_match *end)
{
	unsigned int ports = take();

	if (rule->family != CNA_ANY_FAMILY) {
		unsigned int choice = take();
		uint16_t length = LENGTHS[choice / 4 % ARRAY_SIZE(LENGTHS)];
		bool is_ipv6 = rule->family == CNA_IPV6;

		rule_set_prefix(rule, end, ADDRESSES[is_ipv6][choice % 4],
				is_ipv6 ? length : length % 33);
		for (unsigned int bit = end->prefix_length; bit < 128; bit++) {
			end->address[bit / 8] &= ~(0x80 >> bit % 8);
		}
	}
	if (ports >= 128 && cna_has_ports(rule->protocol)) {
		size_t first = ports % ARRAY_SIZE(PORTS);

		end->first_port = PORTS[first];
		end->last_port =
			PORTS[first + ports / 8 % (ARRAY_SIZE(PORTS) - first)];
	}
}

static void choose_policy(struct cna_policy *policy)
{
	static const uint8_t families[] = { CNA_ANY_FAMILY, CNA_IPV4,
					    CNA_IPV6 };
	unsigned int choice = take();

	memset(policy, 0, sizeof(*policy));
	policy->version = CNA_POLICY_VERSION;
	policy->default_action[CNA_TO_LINUX] = choice % 2;
	policy->default_action[CNA_FROM_LINUX] = choice / 2 % 2;
	policy->rule_count = choice >= 248 ? CNA_RULES_MAX : choice / 4 % 6;
	for (size_t i = 0; i < policy->rule_count; i++) {
		struct cna_rule *rule = &policy->rules[i];

		choice = take();
		*rule = rule_of(choice % 2, choice / 2 % 3);
		rule->family = families[choice / 6 % 3];
		if (choice / 18 % 8 < ARRAY_SIZE(PROTOCOLS)) {
			rule->protocol = PROTOCOLS[choice / 18 % 8];
		}
		choose_end(rule, &rule->source);
		choose_end(rule, &rule->destination);
	}
}

static struct flow choose_flow(void)
{
	unsigned int choice = take();
	struct flow flow = { .source = ADDRESSES[choice % 2][choice / 2 % 4],
			     .destination =
				     ADDRESSES[choice % 2][choice / 8 % 4] };

	flow.protocol = PICK(PROTOCOLS);
	flow.source_port = PICK(PORTS);
	flow.destination_port = PICK(PORTS);
	return flow;
}

static void add_headers(struct frame *frame, unsigned int count)
{
	for (unsigned int i = 0; i < count; i++) {
		unsigned int choice = take();

		packet_add_extension(
			frame, EXTENSIONS[choice % ARRAY_SIZE(EXTENSIONS)],
			8 + choice / 128 * 8);
	}
}

static void disguise(struct frame *frame, unsigned int choice)
{
	if (choice % 4 == 0 && frame_get(frame, AT_TYPE, 2) == 0x0800) {
		frame_add_ip_options(frame, 8);
		frame->bytes[AT_UDP + take() % 8] = choice % 8 == 0 ? 131 : 7;
	}
	if (choice / 4 % 4 == 0) {
		packet_shorten(frame, take() % (2 * PACKET_DATA));
	}
	for (unsigned int edits = choice / 16 % 4; edits > 0; edits--) {
		size_t at = AT_TYPE + take() % (frame->length - AT_TYPE);

		frame->bytes[at] = (uint8_t)take();
	}
	for (unsigned int tags = take() % 16; tags > 10; tags--) {
		(tags == 13) ? frame_add_snap(frame)
			     : frame_add_tag(frame, 0x8100);
	}
	if (choice >= 224) {
		frame->length -= take() % (frame->length - CNA_FRAME_MIN + 1);
	}
}

static struct frame choose_frame(struct flow flow, bool is_second)
{
	struct frame frame = packet_of(flow);
	unsigned int choice = take();
	unsigned int oddity = take();

	add_headers(&frame, choice >= 240);
	if (choice % 2 != 0) {
		bool is_later = is_second != (choice / 2 % 8 == 0);

		packet_fragment(&frame, choice / 16 % 8 == 0 ? 65 : 1,
				is_later ? 8 : 0, choice % 3 != 0);
	}
	add_headers(&frame, oddity % 8 == 1 ? take() % 10 : 0);
	if (oddity >= 160) {
		disguise(&frame, take());
	}
	return frame;
}

static bool core_accepts(enum cna_direction direction,
			 const struct frame *frame)
{
	/* Of the exact size, so that the sanitizer sees any read past it. */
	uint8_t *copy =
		memcpy(malloc(frame->length), frame->bytes, frame->length);
	bool passes = t_firewall_passes(direction, copy, frame->length);

	free(copy);
	return passes;
}

static void check_counters(const struct cna_policy *policy,
			   const struct cna_rule_counters *expected)
{
	static struct cna_policy loaded;
	const struct cna_rule_table *table = t_firewall_rules();
	const struct cna_rule_counters *counters = table->counters;

	cna_policy_decompile(table, &loaded);
	REQUIRE(memcmp(&loaded, policy, sizeof(loaded)) == 0,
		"the policy has changed");
	REQUIRE(memcmp(counters, expected, sizeof(table->counters)) == 0,
		"a rule's counters differ from the reference's");
	for (size_t i = 0; i < policy->rule_count; i++) {
		trial_tally.by_a_rule += counters[i].packets;
	}
}

void trial_run(const uint8_t *data, size_t size)
{
	static struct cna_policy policy;
	static struct cna_rule_table table;
	struct cna_rule_counters counters[CNA_RULES_MAX] = { 0 };
	struct reading earlier = { 0 };
	struct frame frames[2];
	struct flow flow;
	unsigned int choice;

	input = data;
	input_left = size;
	choice = take();
	flow = choose_flow();
	frames[0] = choose_frame(flow, false);
	frames[1] = choose_frame(choice >= 224 ? choose_flow() : flow, true);
	choose_policy(&policy);
	REQUIRE(cna_policy_is_valid(&policy), "a good policy was refused");
	cna_policy_compile(&policy, &table);
	zero_the_firewalls_bss();
	t_firewall_load(&table);

	for (size_t i = 0; i < ARRAY_SIZE(frames); i++) {
		int direction = (int)(choice + (choice % 16 < 2 ? i : 0)) % 2;
		struct reading reading = reference_read(direction, &frames[i]);
		bool passes = core_accepts(direction, &frames[i]);

		reference_follow(&reading, &earlier);
		if (!t_firewall_has_rules()) {
			REQUIRE(passes, "no rule dropped frame %zu", i);
			continue;
		}
		REQUIRE(passes == reference_accepts(&policy, &reading,
						    frames[i].length, counters),
			"frame %zu: the reference would not %s it", i,
			passes ? "pass" : "drop");
		trial_tally.refused += reading.refused;
		trial_tally.passed += passes;
		trial_tally.dropped += !passes && !reading.refused;
		trial_tally.followed +=
			reading.later && reading.ports[0] != UNKNOWN;
		earlier = reading;
	}
	check_counters(&policy, counters);
}
