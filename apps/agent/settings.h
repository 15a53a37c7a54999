/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* What the manifest and the chip say about the agent. */

#ifndef SETTINGS_H
#define SETTINGS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <cna/device.h>

#include "api/transport.h"

/* Points into the manifest. May be empty, or not DER at all. */
struct der {
	const uint8_t *bytes;
	size_t size;
};

/* Addresses and ports are in host order. */
struct network {
	uint32_t ip;	  /* 0 with DHCP, as are the next two */
	uint32_t gateway; /* 0: none */
	uint8_t prefix_length;
	bool dhcp;
	uint16_t vlan; /* 0: none */
	uint16_t https_port;
};

struct settings {
	struct network network; /* unless the store has another */
	struct api_lockdown lockdown;
	bool store;
	uint16_t echo_port;
	struct cna_device device;
	struct der certificate;
};

/* Searches the manifest, so keep the result. */
struct settings settings_read(void);

bool network_equals(const struct network *one, const struct network *other);
uint32_t network_mask(const struct network *network);

#endif /* SETTINGS_H */
