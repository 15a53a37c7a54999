/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* What the manifest says about the agent. */

#ifndef SETTINGS_H
#define SETTINGS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "api/transport.h"

/* Points into the manifest. May be empty, or not DER at all. */
struct der {
	const uint8_t *bytes;
	size_t size;
};

/* Addresses and ports are in host order. */
struct settings {
	bool dhcp;
	struct api_lockdown lockdown;
	uint32_t ip;
	uint32_t prefix_length;
	uint32_t gateway; /* 0: none */
	uint16_t vlan;	  /* 0: none */
	uint16_t https_port;
	uint16_t echo_port;
	const uint8_t *linux_mac;
	struct der operator_ca;
	struct der certificate;
};

/* Searches the manifest, so call it once. */
struct settings settings_read(void);

#endif /* SETTINGS_H */
