/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <string.h>

#include <libfdt.h>

#include <cna/manage_calls.h>
#include <cna/manifest.h>

#define KEYS	    (sizeof(keys) / sizeof(keys[0]))
#define MARKER_SIZE 16U
/* The keys after these may be left out, which is the same as 0. */
#define REQUIRED    27

static const struct key {
	const char *name;
	uint32_t least;
	uint32_t most;
	bool is_bytes; /* whose size is 0, or has those limits */
} keys[] = {
	{ "version", CNA_MANIFEST_VERSION, CNA_MANIFEST_VERSION, false },
	{ "memory.secure_mib", CNA_SECURE_MIB, CNA_SECURE_MIB, false },
	{ "memory.queue_kib", CNA_QUEUE_KIB, CNA_QUEUE_KIB, false },
	{ "trusted.shared", 0U, 1U, false },
	{ "trusted.mac", CNA_MAC_SIZE, CNA_MAC_SIZE, true },
	{ "trusted.ip", 0U, 0xdfffffffU, false }, /* below multicast */
	{ "trusted.echo_port", 1U, UINT16_MAX, false },
	{ "linux.mac", CNA_MAC_SIZE, CNA_MAC_SIZE, true },
	{ "linux.allow_link_control", 0U, 1U, false },
	{ "timer.min_hz", 10U, 1000U, false },
	{ "timer.max_hz", 10U, 20000U, false },
	{ "transmit.trusted_share_percent", 5U, 95U, false },
	{ "echo.benchmark", 0U, 1U, false },
	{ "service.cpu_percent", 5U, 90U, false },
	{ "service.pass_on_failure", 0U, 1U, false },
	{ "firewall.quarantine_at_boot", 0U, 1U, false },
	{ "agent.dhcp", 0U, 1U, false },
	{ "agent.prefix_length", 1U, 30U, false },
	{ "agent.gateway", 0U, 0xdfffffffU, false },
	{ "agent.vlan", 0U, 4094U, false },
	{ "agent.https_port", 1U, UINT16_MAX, false },
	{ "agent.operator_ca", 0U, 8192U, true },
	{ "agent.certificate", 0U, 2048U, true },
	{ "agent.development_secret", CNA_SECRET_SIZE, CNA_SECRET_SIZE, true },
	{ "update.enabled", 0U, 1U, false },
	{ "update.trial_seconds", 1U, 86400U, false },
	{ "update.lease_seconds", 0U, 31536000U, false },
	{ "linux.strict_ip", 0U, 0xdfffffffU, false },
	{ "linux.devices", 0U, 1U, false },
	{ "lockdown.pads", 0U, 1U, false },
	{ "lockdown.peers", 0U, 1U, false },
	{ "lockdown.plls", 0U, 1U, false },
	{ "lockdown.power", 0U, 1U, false },
	{ "lockdown.watchdog_seconds", 0U, 128U, false },
	{ "lockdown.caam", 0U, 1U, false },
	{ "agent.store", 0U, 1U, false },
};

/* Not fdt_next_node(): in TF-A 2.8, a length that wraps round makes it loop. */
static bool is_one_flat_node(void)
{
	int at;
	int next;
	bool is_node = fdt_next_tag(cna_manifest, 0, &next) == FDT_BEGIN_NODE;
	uint32_t tag;

	do {
		at = next;
		tag = fdt_next_tag(cna_manifest, at, &next);
	} while (((tag == FDT_PROP) || (tag == FDT_NOP)) && (next > at));
	return is_node && (tag == FDT_END_NODE);
}

/* Each property is a key, and the first of its name. */
static const char *check_names(const char **name)
{
	int at;

	fdt_for_each_property_offset(at, cna_manifest, 0)
	{
		const void *value =
			fdt_getprop_by_offset(cna_manifest, at, name, NULL);
		size_t i = 0U;

		if (value == NULL) {
			return "MALFORMED";
		}
		while ((i < KEYS) && (strcmp(keys[i].name, *name) != 0)) {
			i++;
		}
		if (i == KEYS) {
			return "UNKNOWN";
		}
		if (value != fdt_getprop(cna_manifest, 0, *name, NULL)) {
			return "CONFLICT";
		}
	}
	return NULL;
}

static const char *check_value(const struct key *key)
{
	size_t size;
	const uint8_t *bytes = cna_manifest_bytes(key->name, &size);
	size_t value = key->is_bytes ? size : cna_manifest_number(key->name);

	if (bytes == NULL) {
		return (key < &keys[REQUIRED]) ? "MISSING" : NULL;
	}
	if (key->is_bytes ? (size == 0U) : (size != sizeof(uint32_t))) {
		return key->is_bytes ? NULL : "MALFORMED";
	}
	/* guard: manifest-limits */
	return ((value < key->least) || (value > key->most)) ? "RANGE" : NULL;
}

/* The key, if any, that is within its limits and still cannot work. */
static const char *find_conflict(void)
{
	size_t size;
	size_t linux_size;
	const uint8_t *mac = cna_manifest_bytes("trusted.mac", &size);
	const uint8_t *linux_mac = cna_manifest_bytes("linux.mac", &linux_size);
	bool is_shared = cna_manifest_number("trusted.shared") != 0U;
	/* An empty address is the device's, which has one for each world. */
	bool is_linuxs = (size == linux_size) && (is_shared || (size != 0U)) &&
			 (memcmp(mac, linux_mac, size) == 0);

	/* guard: manifest-macs */
	if ((is_linuxs != is_shared) || ((size != 0U) && ((*mac & 1U) != 0U))) {
		return "trusted.mac";
	}
	/* Neither echo (kind 0) nor a shared address can come from DHCP. */
	if ((cna_manifest_number("trusted.ip") == 0U) &&
	    ((CNA_SERVICE_KIND == 0) || is_shared ||
	     (cna_manifest_number("agent.dhcp") == 0U))) {
		return "trusted.ip";
	}
	if ((cna_manifest_number("update.lease_seconds") != 0U) &&
	    (cna_manifest_number("update.enabled") == 0U)) {
		return "update.lease_seconds";
	}
	if (cna_manifest_number("timer.min_hz") >
	    cna_manifest_number("timer.max_hz")) {
		return "timer.min_hz";
	}
	return NULL;
}

const char *cna_manifest_check(const char **key)
{
	const char *error;

	*key = "/";
	if ((fdt_check_header(cna_manifest) != 0) ||
	    (fdt_totalsize(cna_manifest) > CNA_MANIFEST_SIZE - MARKER_SIZE) ||
	    (fdt_off_dt_struct(cna_manifest) % sizeof(fdt32_t) != 0U) ||
	    !is_one_flat_node()) {
		return "MALFORMED";
	}
	*key = "version";
	if (cna_manifest_number(*key) != CNA_MANIFEST_VERSION) {
		return "VERSION";
	}
	error = check_names(key);
	for (size_t i = 0U; (i < KEYS) && (error == NULL); i++) {
		*key = keys[i].name;
		error = check_value(&keys[i]);
	}
	if (error != NULL) {
		return error;
	}
	*key = find_conflict();
	return (*key != NULL) ? "CONFLICT" : NULL;
}
