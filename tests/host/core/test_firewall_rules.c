/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Matching, rate limits, counters, and the swap. */

#include "firewall.h"
#include "trial.h"

#define TRIALS 20000U

static struct frame ssh(void)
{
	return packet_to(CNA_IPV4, TCP, 22);
}

static struct frame from(const char *source, const char *destination)
{
	return packet_of((struct flow){ source, destination, UDP, 1, 2 });
}

TEST(the_first_rule_that_matches_decides)
{
	LOAD(CNA_ACCEPT, port_rule(CNA_ACCEPT, TCP, 22), any_rule(CNA_DROP));
	assert_passes(ssh());
	assert_dropped(packet_to(CNA_IPV4, TCP, 23));
	assert_dropped(packet_to(CNA_IPV4, UDP, 22));
	LOAD(CNA_ACCEPT, any_rule(CNA_DROP), port_rule(CNA_ACCEPT, TCP, 22));
	assert_dropped(ssh());
	settle();
}

TEST(rules_and_defaults_hold_in_their_own_direction)
{
	for (unsigned int way = 0; way < CNA_DIRECTIONS; way++) {
		struct cna_policy policy = { .version = CNA_POLICY_VERSION };

		policy.default_action[way] = CNA_DROP;
		assert_int_equal(cna_set_policy(&policy), CNA_OK);
		assert_false(passes(way, ssh()));
		assert_true(passes(!way, ssh()));

		policy.default_action[way] = CNA_ACCEPT;
		policy.rules[policy.rule_count++] = rule_of(way, CNA_DROP);
		assert_int_equal(cna_set_policy(&policy), CNA_OK);
		assert_false(passes(way, ssh()));
		assert_true(passes(!way, ssh()));
		assert_int_equal(counter(CNA_COUNT_RX_FIREWALLED), 2);
		assert_int_equal(counter(CNA_COUNT_TX_FIREWALLED), 2 * way);
	}
}

static void check_prefixes(const char *address, size_t at, bool is_source)
{
	size_t bits = strchr(address, ':') != NULL ? 128 : 32;

	for (size_t length = 1; length <= bits; length++) {
		struct cna_rule rule = any_rule(CNA_DROP);
		struct cna_match *end =
			is_source ? &rule.source : &rule.destination;
		struct frame frame = from(address, address);

		rule_set_prefix(&rule, end, address, (uint16_t)length);
		for (size_t bit = length; bit < bits; bit++) {
			end->address[bit / 8] &= ~(0x80 >> bit % 8);
		}
		LOAD(CNA_ACCEPT, rule);
		assert_dropped(frame);
		frame.bytes[at + (length - 1) / 8] ^= 0x80 >> (length - 1) % 8;
		assert_passes(frame);
	}
}

TEST(a_prefix_of_any_length_ends_at_its_last_bit)
{
	const char *ipv6 = "ffff:ffff:ffff:ffff:ffff:ffff:ffff:ffff";

	check_prefixes("255.255.255.255", AT_IP_SOURCE, true);
	check_prefixes("255.255.255.255", AT_IP_DESTINATION, false);
	check_prefixes(ipv6, AT_IP + 8, true);
	check_prefixes(ipv6, AT_IP + 24, false);
}

TEST(a_prefix_holds_only_its_own_family)
{
	struct cna_rule rule = any_rule(CNA_DROP);

	rule_set_prefix(&rule, &rule.source, "32.1.13.184", 32);
	LOAD(CNA_ACCEPT, rule);
	assert_dropped(from("32.1.13.184", LINUX_4));
	assert_passes(from("2001:db8::", LINUX_6));
	rule_set_prefix(&rule, &rule.source, "2001:db8::", 32);
	LOAD(CNA_ACCEPT, rule);
	assert_passes(from("32.1.13.184", LINUX_4));
	assert_dropped(from("2001:db8::", LINUX_6));
}

TEST(port_ranges_include_both_ends)
{
	static const uint8_t protocols[] = { TCP, UDP, 33, 132, 136 };

	for (size_t i = 0; i < ARRAY_SIZE(protocols); i++) {
		struct cna_rule rule = port_rule(CNA_DROP, protocols[i], 1000);
		struct flow flow = { PEER_6, LINUX_6, protocols[i], 0, 0 };

		rule.destination.last_port = 1001;
		rule.source.first_port = 2000;
		rule.source.last_port = 2001;
		LOAD(CNA_ACCEPT, rule);
		for (unsigned int n = 0; n < 16; n++) {
			bool inside = n == 5 || n == 6 || n == 9 || n == 10;

			flow.source_port = (uint16_t)(1999 + n / 4);
			flow.destination_port = (uint16_t)(999 + n % 4);
			assert_int_equal(ways_passed(packet_of(flow)),
					 inside ? 0 : 2);
		}
	}
}

TEST(the_last_of_64_rules_applies_and_counts)
{
	struct cna_rule rules[CNA_RULES_MAX / 2];
	struct frame frame = packet_to(CNA_IPV6, UDP, 131);

	for (size_t i = 0; i < ARRAY_SIZE(rules); i++) {
		rules[i] = port_rule(CNA_DROP, UDP, (uint16_t)(100 + i));
	}
	load_both_ways(CNA_ACCEPT, rules, ARRAY_SIZE(rules));
	assert_int_equal(status().rule_count, 64);
	assert_dropped(frame);
	assert_dropped(frame);
	assert_int_equal(counters_of(62).packets, 0);
	assert_int_equal(counters_of(63).packets, 2);
	assert_int_equal(counters_of(63).dropped, 2);
	assert_int_equal(counters_of(63).bytes, 2 * frame.length);

	LOAD(CNA_ACCEPT, any_rule(CNA_ACCEPT));
	assert_int_equal(counters_of(63).packets, 0);
	assert_passes(frame);
	assert_int_equal(counters_of(1).packets, 1);
	assert_int_equal(counters_of(1).dropped, 0);
}

static void load_limit(uint32_t packets_per_second, uint32_t burst)
{
	struct cna_rule rule = any_rule(CNA_LIMIT);

	rule.packets_per_second = packets_per_second;
	rule.burst = burst;
	LOAD(CNA_ACCEPT, rule);
}

static unsigned int passed_of(unsigned int offered)
{
	unsigned int passed = 0;

	for (unsigned int i = 0; i < offered; i++) {
		passed += passes(CNA_FROM_LINUX, ssh());
	}
	return passed;
}

TEST(a_limit_gives_a_burst_and_then_its_rate)
{
	unsigned int passed = 0;

	load_limit(30, 5);
	assert_int_equal(passed_of(9), 5);
	assert_int_equal(counters_of(1).dropped, 4);
	/* No step earns a whole packet, and none may be rounded away. */
	for (unsigned int i = 0; i < 100; i++) {
		board.now_us += SECOND_US / 100;
		passed += passed_of(1);
	}
	assert_int_equal(passed, 30);
	board.now_us += 10ULL * SECOND_US;
	assert_int_equal(passed_of(9), 5);
	assert_true(passes(CNA_TO_LINUX, ssh()));
}

TEST(a_limit_survives_any_clock)
{
	load_limit(1U << 19, 2);
	assert_int_equal(passed_of(3), 2);
	board.now_us -= 1000;
	assert_int_equal(passed_of(1), 0);
	board.now_us += 1000;
	assert_int_equal(passed_of(1), 0);
	/* The product would wrap round to nothing. */
	board.now_us += 1ULL << 45;
	assert_int_equal(passed_of(3), 2);
}

static struct cna_policy good_policy(void)
{
	struct cna_policy policy = { .version = CNA_POLICY_VERSION,
				     .rule_count = CNA_RULES_MAX };
	struct cna_rule *last = &policy.rules[CNA_RULES_MAX - 1];

	for (size_t i = 0; i < CNA_RULES_MAX; i++) {
		policy.rules[i] = any_rule(CNA_ACCEPT);
	}
	*last = port_rule(CNA_LIMIT, TCP, 22);
	last->family = CNA_IPV4;
	last->burst = CNA_RATE_MAX;
	return policy;
}

static void assert_kept_out(const struct cna_policy *bad)
{
	uint64_t refusals = counter(CNA_COUNT_BAD_POLICIES);
	uint64_t packets = counters_of(0).packets;

	assert_int_equal(cna_set_policy(bad), CNA_E_INVALID);
	assert_int_equal(counter(CNA_COUNT_BAD_POLICIES), refusals + 1);
	assert_dropped(ssh());
	assert_int_equal(counters_of(0).packets, packets + 1);
}

#define REFUSED(change) \
	policy = good_policy(), (change), assert_kept_out(&policy)

TEST(a_bad_rule_set_leaves_the_old_one_in_force)
{
	struct cna_policy policy = good_policy();
	struct cna_rule *rule = &policy.rules[CNA_RULES_MAX - 1];

	assert_int_equal(cna_set_policy(&policy), CNA_OK);
	LOAD(CNA_ACCEPT, port_rule(CNA_DROP, TCP, 22));
	REFUSED(policy.version = 2);
	REFUSED(policy.rule_count = CNA_RULES_MAX + 1);
	REFUSED(policy.default_action[CNA_TO_LINUX] = CNA_LIMIT);
	REFUSED(policy.default_action[CNA_FROM_LINUX] = CNA_LIMIT);
	REFUSED(rule->direction = CNA_DIRECTIONS);
	REFUSED(policy.rules[0].action = CNA_LIMIT + 1);
	REFUSED(rule->family = 5);
	REFUSED(rule->reserved[2] = 1);
	REFUSED(rule->destination.reserved = 1);
	REFUSED(policy.rules[0].protocol = 256);
	REFUSED(policy.rules[0].protocol = FRAGMENT);
	REFUSED(rule->protocol = ICMP);
	REFUSED(rule->protocol = CNA_ANY_PROTOCOL);
	REFUSED(policy.rules[0].source.last_port = 0);
	REFUSED(rule->destination.first_port = 23);
	REFUSED(rule->source.prefix_length = 33);
	REFUSED((rule->family = CNA_IPV6, rule->source.prefix_length = 129));
	REFUSED(policy.rules[0].source.prefix_length = 1);
	REFUSED(rule_set_prefix(rule, &rule->source, "10.0.0.1", 31));
	REFUSED(rule_set_prefix(rule, &rule->destination, "::1", 127));
	REFUSED(rule->packets_per_second = 0);
	REFUSED(rule->burst = CNA_RATE_MAX + 1);
	REFUSED(rule->action = CNA_DROP);
}

TEST(the_policy_reads_back_with_nothing_beyond_its_rules)
{
	struct cna_policy expected = { .version = CNA_POLICY_VERSION };
	struct cna_policy policy = good_policy();
	struct cna_policy seen;
	struct cna_rule_counters counters[CNA_RULES_MAX];

	assert_int_equal(cna_get_policy(&seen, counters), CNA_OK);
	assert_memory_equal(&seen, &expected, sizeof(seen));
	assert_int_equal(cna_set_policy(&policy), CNA_OK);
	policy.rule_count = expected.rule_count = 1;
	expected.rules[0] = policy.rules[0];
	assert_int_equal(cna_set_policy(&policy), CNA_OK);
	assert_int_equal(cna_get_policy(&seen, counters), CNA_OK);
	assert_memory_equal(&seen, &expected, sizeof(seen));
}

TEST(frames_that_wait_for_linux_meet_the_new_rules)
{
	referee_allow_for_firewall();
	arrive_for_linux(5);
	board_run(2ULL * SLOWEST_US);
	arrive_for_linux(3);
	LOAD(CNA_DROP, port_rule(CNA_ACCEPT, TCP, 22));
	settle();
	assert_int_equal(eth0.received, 0);
	assert_int_equal(counter(CNA_COUNT_RX_FIREWALLED), 8);
}

TEST(linux_is_not_stranded_behind_dropped_frames)
{
	struct frame wanted = ssh();

	referee_allow_for_firewall();
	LOAD(CNA_DROP, port_rule(CNA_ACCEPT, TCP, 22));
	arrive_for_linux(3 * BATCH);
	frame_put_mac(&wanted, 0, &LINUX);
	assert_true(arrive(wanted, FOR_LINUX));
	board.interrupt = driver_interrupt;
	board_run(0);
	assert_int_equal(eth0.received, 1);

	queue_linux_frames(3 * BATCH, 60);
	assert_int_equal(driver_transmit(&eth0), CNA_OK);
	board_run(0);
	assert_int_equal(driver_pending(&eth0), 0);
	settle();
}

TEST(no_rule_touches_the_service_or_excuses_a_forgery)
{
	LOAD(CNA_DROP, any_rule(CNA_DROP));
	service.answers = true;
	arrive_for_service(3);
	settle();
	assert_int_equal(service.sent, 3);

	LOAD(CNA_ACCEPT, any_rule(CNA_ACCEPT));
	driver_queue(&eth0, frame_udp(&TRUSTED, &PEER, 60), 1, true);
	assert_int_equal(driver_flush(&eth0), CNA_OK);
	settle();
	assert_int_equal(counters_of(1).packets, 0);
}

TEST(the_firewall_agrees_with_its_reference)
{
	uint64_t state = 1;
	uint8_t input[400];

	trial_tally = (struct trial_tally){ 0 };
	for (unsigned int trial = 0; trial < TRIALS; trial++) {
		for (size_t i = 0; i < sizeof(input); i++) {
			/* Knuth's MMIX generator. */
			state = state * 6364136223846793005U +
				1442695040888963407U;
			input[i] = (uint8_t)(state >> 56);
		}
		trial_run(input, sizeof(input));
	}
	assert_true(trial_tally.refused > TRIALS / 20);
	assert_true(trial_tally.passed > TRIALS / 20);
	assert_true(trial_tally.dropped > TRIALS / 20);
	assert_true(trial_tally.by_a_rule > TRIALS / 20);
	assert_true(trial_tally.followed > TRIALS / 50);
}
