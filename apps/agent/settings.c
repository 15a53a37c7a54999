/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <stdlib.h>

#include <cna/manifest.h>

#include "settings.h"

static struct der read_der(const char *name)
{
	struct der der;

	der.bytes = cna_manifest_bytes(name, &der.size);
	return der;
}

static struct api_lockdown read_lockdown(void)
{
	return (struct api_lockdown){
		.pads = cna_manifest_number("lockdown.pads") != 0U,
		.peers = cna_manifest_number("lockdown.peers") != 0U,
		.plls = cna_manifest_number("lockdown.plls") != 0U,
		.power = cna_manifest_number("lockdown.power") != 0U,
		.strict_host = cna_manifest_number("linux.strict_ip") != 0U,
		.watchdog_seconds =
			cna_manifest_number("lockdown.watchdog_seconds"),
	};
}

/* The monitor has checked each number's range. */
static struct network read_network(void)
{
	struct network network = {
		.dhcp = cna_manifest_number("agent.dhcp") != 0U,
		.vlan = (uint16_t)cna_manifest_number("agent.vlan"),
		.https_port = (uint16_t)cna_manifest_number("agent.https_port"),
	};

	if (!network.dhcp) {
		network.ip = cna_manifest_number("trusted.ip");
		network.gateway = cna_manifest_number("agent.gateway");
		network.prefix_length =
			(uint8_t)cna_manifest_number("agent.prefix_length");
	}
	return network;
}

struct settings settings_read(void)
{
	struct settings settings = {
		.network = read_network(),
		.lockdown = read_lockdown(),
		.store = cna_manifest_number("agent.store") != 0U,
		.echo_port = (uint16_t)cna_manifest_number("trusted.echo_port"),
		.certificate = read_der("agent.certificate"),
	};

	if (cna_get_device(&settings.device) != CNA_OK) {
		abort();
	}
	return settings;
}

bool network_equals(const struct network *one, const struct network *other)
{
	return (one->ip == other->ip) && (one->gateway == other->gateway) &&
	       (one->prefix_length == other->prefix_length) &&
	       (one->dhcp == other->dhcp) && (one->vlan == other->vlan) &&
	       (one->https_port == other->https_port);
}

uint32_t network_mask(const struct network *network)
{
	return (uint32_t)(UINT64_MAX << (32U - network->prefix_length));
}
