/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <string.h>

#include "address.h"
#include "api/address.h"
#include "api/json_write.h"
#include "profile.h"
#include "store/store.h"

#define LABEL_MAX	  63U
#define PREFIX_LENGTH_MAX 30U
#define VLAN_MAX	  4094U

enum addressing {
	AS_IN_MANIFEST, /* the VLAN and the port too */
	BY_DHCP,
	FIXED,
};

/* Little-endian. */
struct record {
	uint8_t version;
	uint8_t addressing;
	uint8_t prefix_length;
	uint8_t reserved;
	uint32_t ip;
	uint32_t gateway;
	uint16_t vlan;
	uint16_t https_port;
	char name[PROFILE_NAME_SIZE - 1U]; /* padded with zeros */
};

_Static_assert(sizeof(struct record) == 80U, "it is stored");
_Static_assert(sizeof(struct record) <= STORE_SETTINGS_MAX, "it fits");
_Static_assert(JSON_STRING_MAX < PROFILE_NAME_SIZE, "any string fits");

static bool is_label(struct span label)
{
	for (size_t i = 0U; i < label.length; i++) {
		char letter = label.data[i];
		bool inside = (i != 0U) && (i + 1U != label.length);

		if (((letter < 'a') || (letter > 'z')) &&
		    ((letter < '0') || (letter > '9')) &&
		    ((letter != '-') || !inside)) {
			return false;
		}
	}
	return (label.length != 0U) && (label.length <= LABEL_MAX);
}

static bool is_host_name(struct span name)
{
	struct span label;
	bool more;

	do {
		more = span_cut(&name, '.', &label);
		if (!is_label(label)) {
			return false;
		}
	} while (more);
	return true;
}

static void read_name(struct json_reader *reader, struct profile *profile)
{
	struct span name;

	(void)memset(profile->name, 0, sizeof(profile->name));
	if (json_skip_null(reader)) {
		return;
	}
	name = json_read_string(reader);
	if (is_host_name(name)) {
		(void)memcpy(profile->name, name.data, name.length);
	} else {
		json_fail(reader, "expected a host name in lower case");
	}
}

/* 0 unless it is IPv4. The length of a plain address is 32. */
static uint32_t parse_ip(struct span text, uint8_t *prefix_length)
{
	struct prefix prefix;
	uint32_t ip;

	if (!prefix_parse(text, &prefix) || (prefix.family != CNA_IPV4)) {
		return 0U;
	}
	*prefix_length = (uint8_t)prefix.length;
	(void)memcpy(&ip, prefix.address, sizeof(ip));
	return lwip_ntohl(ip);
}

static void read_address(struct json_reader *reader, struct network *network)
{
	struct span text = json_read_string(reader);

	network->dhcp = span_is(text, "dhcp");
	network->prefix_length = 0U;
	network->ip = parse_ip(text, &network->prefix_length);
	if (!network->dhcp && ((network->prefix_length == 0U) ||
			       (network->prefix_length > PREFIX_LENGTH_MAX))) {
		json_fail(
			reader,
			"expected dhcp, or an IPv4 address with a prefix of 1 to 30 bits, like 192.0.2.2/24");
	}
}

static uint32_t read_gateway(struct json_reader *reader)
{
	uint8_t length = 0U;
	uint32_t ip;

	if (json_skip_null(reader)) {
		return 0U;
	}
	ip = parse_ip(json_read_string(reader), &length);
	if ((ip == 0U) || (length != 32U)) {
		json_fail(reader, "expected an IPv4 address, or null");
	}
	return ip;
}

void profile_read_member(struct json_reader *reader,
			 const struct json_object *object,
			 struct profile *profile)
{
	struct network *network = &profile->network;

	switch (object->current) {
	case PROFILE_KEY_NAME:
		read_name(reader, profile);
		break;
	case PROFILE_KEY_ADDRESS:
		read_address(reader, network);
		break;
	case PROFILE_KEY_GATEWAY:
		network->gateway = read_gateway(reader);
		break;
	case PROFILE_KEY_VLAN:
		network->vlan = json_skip_null(reader)
					? 0U
					: (uint16_t)json_read_number(reader, 1U,
								     VLAN_MAX);
		break;
	case PROFILE_KEY_HTTPS_PORT:
		network->https_port =
			(uint16_t)json_read_number(reader, 1U, UINT16_MAX);
		break;
	default:
		(void)json_read_number(reader, PROFILE_VERSION,
				       PROFILE_VERSION);
		break;
	}
}

static bool is_host_in(const struct network *network, uint32_t ip)
{
	uint32_t mask = network_mask(network);

	return address_is_usable(ip) && (((ip ^ network->ip) & mask) == 0U) &&
	       ((ip & ~mask) != 0U) && ((ip & ~mask) != ~mask);
}

void profile_check(struct json_reader *reader, const struct json_object *object,
		   struct profile *profile)
{
	struct network *network = &profile->network;

	if (network->dhcp) {
		if ((network->gateway != 0U) &&
		    json_has(object, PROFILE_KEY_GATEWAY)) {
			json_fail(reader, "gateway: DHCP gives that");
		}
		network->gateway = 0U;
	} else if (!is_host_in(network, network->ip)) {
		json_fail(reader, "address: no host can have it");
	} else if ((network->gateway != 0U) &&
		   (!is_host_in(network, network->gateway) ||
		    (network->gateway == network->ip))) {
		json_fail(
			reader,
			"gateway: it must be another host of the address's subnet, or null");
	}
}

/* The caller closes the string. */
static void open_ip(struct text *out, const char *key, uint32_t ip)
{
	uint32_t octets = lwip_htonl(ip);

	json_put_key(out, key);
	text_add(out, "\"");
	address_write(out, CNA_IPV4, (const uint8_t *)&octets);
}

void profile_write_name(struct text *out, const struct profile *profile)
{
	if (profile->name[0] != '\0') {
		json_put_string(out, "name", profile->name);
	} else {
		json_put_null(out, "name");
	}
}

void profile_write(struct text *out, const struct profile *profile)
{
	const struct network *network = &profile->network;

	json_put_number(out, "version", PROFILE_VERSION);
	profile_write_name(out, profile);
	if (network->dhcp) {
		json_put_string(out, "address", "dhcp");
	} else {
		open_ip(out, "address", network->ip);
		text_add(out, "/%u\"", network->prefix_length);
	}
	if (network->gateway != 0U) {
		open_ip(out, "gateway", network->gateway);
		text_add(out, "\"");
	} else {
		json_put_null(out, "gateway");
	}
	if (network->vlan != 0U) {
		json_put_number(out, "vlan", network->vlan);
	} else {
		json_put_null(out, "vlan");
	}
	json_put_number(out, "https_port", network->https_port);
}

struct profile profile_load(const struct network *manifests)
{
	const struct store_bytes part = store_get(STORE_SETTINGS);
	struct profile profile = { .network = *manifests };
	struct record record;

	if ((part.size != sizeof(record)) ||
	    (part.bytes[0] != PROFILE_VERSION)) {
		return profile;
	}
	(void)memcpy(&record, part.bytes, sizeof(record));
	(void)memcpy(profile.name, record.name, sizeof(record.name));
	if (record.addressing != AS_IN_MANIFEST) {
		profile.network = (struct network){
			.ip = record.ip,
			.gateway = record.gateway,
			.prefix_length = record.prefix_length,
			.dhcp = record.addressing == BY_DHCP,
			.vlan = record.vlan,
			.https_port = record.https_port,
		};
	}
	return profile;
}

void profile_save(const struct profile *profile,
		  const struct network *manifests)
{
	const struct network *network = &profile->network;
	struct record record = { .version = PROFILE_VERSION };

	(void)memcpy(record.name, profile->name, sizeof(record.name));
	/* Otherwise it follows the manifest of later firmware too. */
	if (!network_equals(network, manifests)) {
		record.addressing = network->dhcp ? BY_DHCP : FIXED;
		record.prefix_length = network->prefix_length;
		record.ip = network->ip;
		record.gateway = network->gateway;
		record.vlan = network->vlan;
		record.https_port = network->https_port;
	}
	store_put(STORE_SETTINGS, &record, sizeof(record));
}
