/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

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

/* The monitor has checked each number's range, and the MAC address's size. */
struct settings settings_read(void)
{
	size_t size;

	return (struct settings){
		.dhcp = cna_manifest_number("agent.dhcp") != 0U,
		.lockdown = read_lockdown(),
		.ip = cna_manifest_number("trusted.ip"),
		.prefix_length = cna_manifest_number("agent.prefix_length"),
		.gateway = cna_manifest_number("agent.gateway"),
		.vlan = (uint16_t)cna_manifest_number("agent.vlan"),
		.https_port = (uint16_t)cna_manifest_number("agent.https_port"),
		.echo_port = (uint16_t)cna_manifest_number("trusted.echo_port"),
		.linux_mac = cna_manifest_bytes("linux.mac", &size),
		.operator_ca = read_der("agent.operator_ca"),
		.certificate = read_der("agent.certificate"),
	};
}
