/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* What the transport tells about itself, for the status and the metrics. */

#ifndef TRANSPORT_H
#define TRANSPORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <cna/firmware.h>

#define API_REFUSALS_MAX 32U

struct api_refusal {
	/* Lower case and underscores; at most 40 characters. */
	const char *kind;
	uint64_t count;
};

/* The keys of the configuration that take something from Linux. */
struct api_lockdown {
	bool pads;
	bool peers;
	bool plls;
	bool power;
	bool strict_host;
	uint32_t watchdog_seconds;
};

struct api_transport {
	const char *firmware_version;
	/* In range, with printable texts. NULL until the boot loader sends it.
	 */
	const struct cna_firmware_report *firmware;
	uint64_t boot_count;
	bool development_key;
	bool dhcp;
	struct api_lockdown lockdown;
	uint16_t vlan;			    /* 0: none */
	uint64_t connections;		    /* that authenticated, ever */
	const struct api_refusal *refusals; /* at most API_REFUSALS_MAX */
	size_t refusal_kinds;
};

typedef void api_describe_fn(struct api_transport *transport);

#endif /* TRANSPORT_H */
