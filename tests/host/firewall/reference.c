/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <string.h>

#include "reference.h"

#define IS_ONE_OF(value, ...)                         \
	is_among(value, (const int[]){ __VA_ARGS__ }, \
		 sizeof((const int[]){ __VA_ARGS__ }) / sizeof(int))

/* What is left to read. Reading past it spoils the whole reading. */
struct rest {
	const uint8_t *bytes;
	size_t size;
	struct reading *reading;
};

enum answer {
	NO,
	PERHAPS,
	YES
};

static bool is_among(int value, const int *values, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (values[i] == value) {
			return true;
		}
	}
	return false;
}

static void refuse_if(const struct rest *rest, bool condition)
{
	rest->reading->refused |= condition;
}

/* The last four bytes, if it is more. */
static uint32_t eat(struct rest *rest, size_t size)
{
	uint32_t value = 0;

	refuse_if(rest, size > rest->size);
	for (; size > 0 && rest->size > 0; size--, rest->size--) {
		value = value << 8 | *rest->bytes++;
	}
	return value;
}

static struct rest split_off(struct rest *rest, size_t size)
{
	struct rest part = *rest;

	(void)eat(rest, size);
	part.size -= rest->size;
	return part;
}

static void eat_addresses(struct rest *rest, size_t size)
{
	for (size_t i = 0; i < 2 * size; i++) {
		rest->reading->addresses[i / size][i % size] =
			(uint8_t)eat(rest, 1);
	}
}

static int eat_type(struct rest *rest)
{
	for (int wrappers = 0; wrappers <= 4; wrappers++) {
		int type = (int)eat(rest, 2);

		if (IS_ONE_OF(type, 0x8100, 0x88a8, 0x9100)) {
			(void)eat(rest, 2);
		} else if (type < 0x600 && rest->size >= 2 &&
			   memcmp(rest->bytes, "\xaa\xaa", 2) == 0) {
			(void)eat(rest, 6);
		} else {
			return type;
		}
	}
	refuse_if(rest, true);
	return 0;
}

static void eat_options(struct rest options)
{
	while (options.size > 0) {
		int kind = (int)eat(&options, 1);
		size_t size;

		if (kind == 0) {
			return;
		}
		if (kind != 1) {
			size = eat(&options, 1);
			refuse_if(&options, IS_ONE_OF(kind, 131, 137));
			(void)eat(&options, size - 2);
		}
	}
}

static struct rest eat_ipv4(struct rest *rest)
{
	struct reading *reading = rest->reading;
	uint32_t first = eat(rest, 2) >> 8;
	size_t header = (size_t)(first % 16) * 4;
	size_t total = eat(rest, 2);
	uint32_t fragment;

	refuse_if(rest, first / 16 != 4);
	reading->family = 4;
	reading->id = eat(rest, 2);
	fragment = eat(rest, 2);
	reading->later = fragment % 0x2000 != 0;
	reading->fragment = fragment % 0x4000 != 0;
	reading->protocol = (int)(eat(rest, 2) % 256);
	(void)eat(rest, 2);
	eat_addresses(rest, 4);
	eat_options(split_off(rest, header - 20));
	refuse_if(rest, reading->protocol == 17 && !reading->later &&
				total < header + 8);
	return split_off(rest, total - header);
}

static struct rest eat_ipv6(struct rest *rest, uint32_t *hop_limit)
{
	size_t size;

	refuse_if(rest, eat(rest, 4) >> 28 != 6);
	size = eat(rest, 2);
	rest->reading->family = 6;
	rest->reading->protocol = (int)eat(rest, 1);
	*hop_limit = eat(rest, 1);
	eat_addresses(rest, 16);
	return split_off(rest, size);
}

static void eat_extensions(struct rest *rest)
{
	struct reading *reading = rest->reading;

	for (int count = 1; !reading->refused; count++) {
		int type = reading->protocol;
		size_t length;
		uint32_t third;

		if (type != 51 &&
		    !(reading->family == 6 &&
		      IS_ONE_OF(type, 0, 43, 44, 60, 135, 139, 140))) {
			return;
		}
		refuse_if(rest, count > 8 || reading->fragment);
		reading->protocol = (int)eat(rest, 1);
		length = eat(rest, 1);
		third = eat(rest, 2);
		refuse_if(rest, type == 43 && third % 256 != 0);
		if (type == 44) {
			reading->fragment = true;
			reading->later = third / 8 != 0;
			reading->id = eat(rest, 4);
		} else {
			(void)eat(rest, (type == 51 ? (length + 2) * 4
						    : (length + 1) * 8) -
						4);
		}
	}
}

static bool is_neighbourly(const struct reading *reading, uint32_t hop_limit)
{
	const uint8_t *to = reading->addresses[1];
	bool local = IS_ONE_OF(to[0] << 8 | to[1], 0xfe80, 0xff02);
	int type = reading->ports[0] / 256;

	if (reading->family != 6 || reading->protocol != 58 ||
	    reading->fragment) {
		return false;
	}
	if (reading->direction == CNA_TO_LINUX) {
		return (local || hop_limit == 255) &&
		       IS_ONE_OF(type, 130, 134, 135, 136);
	}
	return local && IS_ONE_OF(type, 131, 132, 133, 135, 136, 143);
}

struct reading reference_read(int direction, const struct frame *frame)
{
	struct reading reading = { .direction = direction,
				   .protocol = NOT_IP,
				   .ports = { UNKNOWN, UNKNOWN } };
	struct rest rest = { &frame->bytes[12], frame->length - 12, &reading };
	int type = eat_type(&rest);
	uint32_t hop_limit = 0;

	reading.arp = type == 0x0806 && rest.size <= 46;
	if (type != 0x0800 && type != 0x86dd) {
		return reading;
	}
	rest = type == 0x0800 ? eat_ipv4(&rest) : eat_ipv6(&rest, &hop_limit);
	eat_extensions(&rest);
	reading.stated_protocol = reading.protocol;
	if (reading.later && reading.family == 6) {
		reading.protocol = UNKNOWN;
	} else if (!reading.later && rest.size >= 8) {
		reading.ports[0] = (int)eat(&rest, 2);
		reading.ports[1] = (int)eat(&rest, 2);
		reading.neighbourly = is_neighbourly(&reading, hop_limit);
	}
	return reading;
}

void reference_follow(struct reading *reading, const struct reading *earlier)
{
	if (reading->later && earlier->fragment && !earlier->later &&
	    !earlier->refused && reading->direction == earlier->direction &&
	    reading->family == earlier->family && reading->id == earlier->id &&
	    reading->stated_protocol == earlier->stated_protocol &&
	    memcmp(reading->addresses, earlier->addresses,
		   sizeof(reading->addresses)) == 0) {
		reading->protocol = earlier->protocol;
		memcpy(reading->ports, earlier->ports, sizeof(reading->ports));
	}
}

static enum answer end_matches(const struct cna_match *match,
			       const uint8_t *address, int port)
{
	for (int bit = 0; bit < match->prefix_length; bit++) {
		if (((address[bit / 8] ^ match->address[bit / 8]) &
		     (0x80 >> bit % 8)) != 0) {
			return NO;
		}
	}
	if (match->first_port == 0 && match->last_port == 65535) {
		return YES;
	}
	if (port == UNKNOWN) {
		return PERHAPS;
	}
	return port >= match->first_port && port <= match->last_port ? YES : NO;
}

static enum answer weaker(enum answer a, enum answer b)
{
	return a < b ? a : b;
}

static enum answer matches(const struct cna_rule *rule,
			   const struct reading *reading)
{
	enum answer answer = YES;

	if (rule->direction != reading->direction ||
	    (rule->family != 0 && rule->family != reading->family)) {
		return NO;
	}
	if (rule->protocol != CNA_ANY_PROTOCOL &&
	    rule->protocol != reading->protocol) {
		answer = reading->protocol == UNKNOWN ? PERHAPS : NO;
	}
	answer =
		weaker(answer, end_matches(&rule->source, reading->addresses[0],
					   reading->ports[0]));
	return weaker(answer,
		      end_matches(&rule->destination, reading->addresses[1],
				  reading->ports[1]));
}

bool reference_accepts(const struct cna_policy *policy,
		       const struct reading *reading, size_t length,
		       struct cna_rule_counters *counters)
{
	if (reading->refused || reading->arp) {
		return !reading->refused;
	}
	for (size_t i = 0; i < policy->rule_count; i++) {
		const struct cna_rule *rule = &policy->rules[i];
		enum answer answer = matches(rule, reading);
		bool has_token =
			counters[i].packets - counters[i].dropped < rule->burst;
		bool accepts = answer == YES &&
			       (rule->action == CNA_ACCEPT || has_token);

		if (answer == YES ||
		    (answer == PERHAPS && rule->action != CNA_ACCEPT)) {
			counters[i].packets++;
			counters[i].bytes += length;
			counters[i].dropped += !accepts;
			return accepts;
		}
	}
	return reading->neighbourly ||
	       policy->default_action[reading->direction] == CNA_ACCEPT;
}
