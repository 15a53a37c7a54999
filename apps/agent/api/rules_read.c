/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <string.h>

#include "address.h"
#include "json_read.h"
#include "rules.h"

enum protocol {
	ICMP = 1,
	TCP = 6,
	UDP = 17,
	DCCP = 33,
	ICMPV6 = 58,
	SCTP = 132,
	UDPLITE = 136,
};

static const char *const protocol_names[] = {
	"tcp", "udp", "icmp", "icmpv6", "sctp", "udplite", "dccp", NULL,
};
static const uint8_t protocol_numbers[] = {
	TCP, UDP, ICMP, ICMPV6, SCTP, UDPLITE, DCCP,
};

#define PREFIX_TEXT_SIZE 48U

static void set_family(struct json_reader *reader, struct cna_rule *rule,
		       enum cna_family family)
{
	if ((rule->family != CNA_ANY_FAMILY) && (rule->family != family)) {
		json_fail(reader, "is %s, but the rule is already for %s",
			  rule_families[family == CNA_IPV6],
			  rule_families[rule->family == CNA_IPV6]);
	}
	rule->family = (uint8_t)family;
}

static uint16_t read_protocol(struct json_reader *reader)
{
	uint16_t protocol;

	if (json_is_string(reader)) {
		return protocol_numbers[json_read_word(reader, protocol_names)];
	}
	protocol = (uint16_t)json_read_number(reader, 0U, UINT8_MAX);
	if (cna_is_extension_header(protocol)) {
		json_fail(
			reader,
			"%u is an extension header, and rules see only what is behind those",
			protocol);
	}
	return protocol;
}

static void read_prefix(struct json_reader *reader, struct cna_rule *rule,
			struct cna_match *match)
{
	struct span string = json_read_string(reader);
	char buffer[PREFIX_TEXT_SIZE];
	struct text network = text_in(buffer, sizeof(buffer));
	struct prefix prefix;

	if (!prefix_parse(string, &prefix)) {
		json_fail(
			reader,
			"'%s' is not an address or prefix like 10.0.0.0/8 or 2001:db8::/32",
			string.data);
		return;
	}
	if (prefix_clear_host_bits(&prefix)) {
		address_write(&network, prefix.family, prefix.address);
		json_fail(
			reader,
			"'%s' has bits set past its length: the network is %s/%u",
			string.data, network.data, prefix.length);
	}
	set_family(reader, rule, prefix.family);
	(void)memcpy(match->address, prefix.address, sizeof(match->address));
	match->prefix_length = (uint16_t)prefix.length;
}

static void read_ports(struct json_reader *reader, struct cna_match *match)
{
	uint16_t ports[2] = { 0 };
	size_t count = 0U;

	json_read_array(reader);
	for (; json_next_element(reader, count); count++) {
		ports[count != 0U] =
			(uint16_t)json_read_number(reader, 0U, UINT16_MAX);
	}
	if ((count != COUNT_OF(ports)) || (ports[0] > ports[1])) {
		json_fail(
			reader,
			"must be [lowest, highest], like [1, 1023] or [22, 22]");
	}
	match->first_port = ports[0];
	match->last_port = ports[1];
}

/* So that the answer to a GET can be PUT back. */
static void skip_counters(struct json_reader *reader)
{
	struct json_object object = json_read_object(reader, rule_counter_keys);

	while (json_next_member(reader, &object)) {
		(void)json_read_number(reader, 0U, UINT64_MAX);
	}
}

static void read_rule_member(struct json_reader *reader, enum rule_key key,
			     struct cna_rule *rule)
{
	switch (key) {
	case KEY_DIRECTION:
		rule->direction =
			(uint8_t)json_read_word(reader, rule_directions);
		break;
	case KEY_ACTION:
		rule->action = (uint8_t)json_read_word(reader, rule_actions);
		break;
	case KEY_FAMILY:
		set_family(reader, rule,
			   (json_read_word(reader, rule_families) == 0U)
				   ? CNA_IPV4
				   : CNA_IPV6);
		break;
	case KEY_PROTOCOL:
		rule->protocol = read_protocol(reader);
		break;
	case KEY_SOURCE:
		read_prefix(reader, rule, &rule->source);
		break;
	case KEY_DESTINATION:
		read_prefix(reader, rule, &rule->destination);
		break;
	case KEY_SOURCE_PORTS:
		read_ports(reader, &rule->source);
		break;
	case KEY_DESTINATION_PORTS:
		read_ports(reader, &rule->destination);
		break;
	case KEY_PACKETS_PER_SECOND:
		rule->packets_per_second =
			(uint32_t)json_read_number(reader, 1U, CNA_RATE_MAX);
		break;
	case KEY_BURST:
		rule->burst =
			(uint32_t)json_read_number(reader, 1U, CNA_RATE_MAX);
		break;
	case KEY_COUNTERS:
		skip_counters(reader);
		break;
	}
}

static void forbid(struct json_reader *reader, const struct json_object *object,
		   enum rule_key key, const char *needs)
{
	if (json_has(object, key)) {
		json_fail(reader, "%s: needs %s", rule_keys[key], needs);
	}
}

static void read_rule(struct json_reader *reader, struct cna_rule *rule)
{
	static const char ports_need[] =
		"the protocol tcp, udp, sctp, udplite or dccp";
	static const char rates_need[] = "the action limit";
	struct json_object object = json_read_object(reader, rule_keys);
	bool protocol_is_named = false;

	rule->protocol = CNA_ANY_PROTOCOL;
	rule->source.last_port = UINT16_MAX;
	rule->destination.last_port = UINT16_MAX;
	while (json_next_member(reader, &object)) {
		if (object.current == KEY_PROTOCOL) {
			protocol_is_named = json_is_string(reader);
		}
		read_rule_member(reader, (enum rule_key)object.current, rule);
	}

	json_require(reader, &object, KEY_DIRECTION);
	json_require(reader, &object, KEY_ACTION);
	/* Such a rule would match no ping. A number is taken as meant. */
	if (protocol_is_named &&
	    (((rule->protocol == ICMP) && (rule->family == CNA_IPV6)) ||
	     ((rule->protocol == ICMPV6) && (rule->family == CNA_IPV4)))) {
		json_fail(reader,
			  "protocol: ipv4 has icmp, and ipv6 has icmpv6");
	}
	if (!cna_has_ports(rule->protocol)) {
		forbid(reader, &object, KEY_SOURCE_PORTS, ports_need);
		forbid(reader, &object, KEY_DESTINATION_PORTS, ports_need);
	}
	if (rule->action != CNA_LIMIT) {
		forbid(reader, &object, KEY_PACKETS_PER_SECOND, rates_need);
		forbid(reader, &object, KEY_BURST, rates_need);
		return;
	}
	json_require(reader, &object, KEY_PACKETS_PER_SECOND);
	if (!json_has(&object, KEY_BURST)) {
		rule->burst = rule->packets_per_second;
	}
}

static void read_rules(struct json_reader *reader, struct cna_policy *policy)
{
	json_read_array(reader);
	while (json_next_element(reader, policy->rule_count)) {
		if (policy->rule_count == CNA_RULES_MAX) {
			json_fail(reader, "there are more than %u",
				  CNA_RULES_MAX);
			return;
		}
		reader->item = "rule";
		reader->item_number = policy->rule_count + 1U;
		reader->key = NULL;
		read_rule(reader, &policy->rules[policy->rule_count++]);
		reader->item = NULL;
		reader->item_number = 0U;
		reader->key = policy_keys[POLICY_RULES];
	}
}

static void read_defaults(struct json_reader *reader, struct cna_policy *policy)
{
	const char *const actions[] = {
		[CNA_ACCEPT] = rule_actions[CNA_ACCEPT],
		[CNA_DROP] = rule_actions[CNA_DROP],
		NULL,
	};
	struct json_object object = json_read_object(reader, rule_directions);

	while (json_next_member(reader, &object)) {
		reader->item = policy_keys[POLICY_DEFAULT];
		policy->default_action[object.current] =
			(uint8_t)json_read_word(reader, actions);
		reader->item = NULL;
	}
}

bool rules_read(struct span json, struct cna_policy *policy,
		struct text *reason)
{
	struct json_reader reader;
	struct json_object object;

	(void)memset(policy, 0, sizeof(*policy));
	policy->version = CNA_POLICY_VERSION;
	policy->default_action[CNA_TO_LINUX] = CNA_ACCEPT;
	policy->default_action[CNA_FROM_LINUX] = CNA_ACCEPT;

	json_start(&reader, json, reason);
	object = json_read_object(&reader, policy_keys);
	while (json_next_member(&reader, &object)) {
		if (object.current == POLICY_RULES) {
			read_rules(&reader, policy);
		} else if (object.current == POLICY_DEFAULT) {
			read_defaults(&reader, policy);
		} else if (object.current == POLICY_STORED) {
			(void)json_read_bool(&reader);
		} else if (json_read_number(&reader, 0U, UINT32_MAX) !=
			   RULES_VERSION) {
			json_fail(&reader, "this agent knows only version %u",
				  RULES_VERSION);
		}
	}
	json_require(&reader, &object, POLICY_RULES);
	return json_finish(&reader);
}
