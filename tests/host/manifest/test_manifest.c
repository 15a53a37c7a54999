/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The manifest's check, on blobs that libfdt edits. */

#include <libfdt.h>

/* The tests write what the firmware only reads. */
#define cna_manifest read_only_manifest
#include <cna/manifest.h>
#undef cna_manifest

#include "harness.h"

#define ROOM (CNA_MANIFEST_SIZE - 16)

_Alignas(8) uint8_t cna_manifest[CNA_MANIFEST_SIZE];

static const uint8_t TRUSTED_MAC[] = { 2, 0, 0, 0, 0, 2 };
static const uint8_t LINUX_MAC[] = { 2, 0, 0, 0, 0, 1 };
static const uint8_t ZEROS[8193];

static const struct {
	const char *name;
	uint32_t usual;
	uint32_t least;
	uint32_t most;
} numbers[] = {
	{ "version", 1, 1, 1 },
	{ "memory.secure_mib", 4, 4, 4 },
	{ "memory.queue_kib", 1024, 1024, 1024 },
	{ "trusted.shared", 0, 0, 1 },
	{ "trusted.ip", 0xc0000202, 0, 0xdfffffff },
	{ "trusted.echo_port", 7, 1, 65535 },
	{ "linux.allow_link_control", 0, 0, 1 },
	{ "timer.min_hz", 10, 10, 1000 },
	{ "timer.max_hz", 10000, 10, 20000 },
	{ "transmit.trusted_share_percent", 50, 5, 95 },
	{ "echo.benchmark", 0, 0, 1 },
	{ "service.cpu_percent", 25, 5, 90 },
	{ "service.pass_on_failure", 0, 0, 1 },
	{ "firewall.quarantine_at_boot", 0, 0, 1 },
	{ "agent.dhcp", 1, 0, 1 },
	{ "agent.prefix_length", 24, 1, 30 },
	{ "agent.gateway", 0, 0, 0xdfffffff },
	{ "agent.vlan", 0, 0, 4094 },
	{ "agent.https_port", 443, 1, 65535 },
	{ "update.enabled", 1, 0, 1 },
	{ "update.trial_seconds", 600, 1, 86400 },
	{ "update.lease_seconds", 0, 0, 31536000 },
};

static void set_number(const char *name, uint32_t value)
{
	assert_int_equal(fdt_setprop_u32(cna_manifest, 0, name, value), 0);
}

static void set_bytes(const char *name, const void *bytes, int size)
{
	assert_int_equal(fdt_setprop(cna_manifest, 0, name, bytes, size), 0);
}

void before_each_test(void)
{
	assert_int_equal(fdt_create_empty_tree(cna_manifest, ROOM), 0);
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++) {
		set_number(numbers[i].name, numbers[i].usual);
	}
	set_bytes("trusted.mac", TRUSTED_MAC, 6);
	set_bytes("linux.mac", LINUX_MAC, 6);
	set_bytes("agent.operator_ca", ZEROS, 0);
	set_bytes("agent.certificate", ZEROS, 0);
	set_bytes("agent.development_secret", ZEROS, 0);
}

static void assert_good(void)
{
	const char *key;

	assert_null(cna_manifest_check(&key));
}

/* Then starts again from a good one. */
static void assert_bad(const char *error, const char *name)
{
	const char *key;
	const char *found = cna_manifest_check(&key);

	assert_non_null(found);
	assert_string_equal(found, error);
	assert_string_equal(key, name);
	before_each_test();
}

TEST(a_good_manifest_gives_its_values)
{
	size_t size;

	assert_good();
	assert_int_equal(cna_manifest_number("trusted.ip"), 0xc0000202);
	assert_memory_equal(cna_manifest_bytes("linux.mac", &size), LINUX_MAC,
			    6);
	assert_int_equal(size, 6);
	assert_int_equal(cna_manifest_number("linux.mac"), 0);
	assert_null(cna_manifest_bytes("linux.ip", &size));
	assert_int_equal(size, 0);
}

TEST(each_number_has_its_limits_and_is_required)
{
	for (size_t i = 1; i < ARRAY_SIZE(numbers); i++) {
		const char *name = numbers[i].name;

		set_number(name, numbers[i].least);
		assert_good();
		set_number(name, numbers[i].most);
		if (strcmp(name, "trusted.shared") == 0) {
			set_bytes("trusted.mac", LINUX_MAC, 6);
		}
		assert_good();
		set_number(name, numbers[i].most + 1);
		assert_bad("RANGE", name);
		set_number(name, numbers[i].least - 1);
		assert_bad("RANGE", name);
		set_bytes(name, ZEROS, 8);
		assert_bad("MALFORMED", name);
		assert_int_equal(fdt_delprop(cna_manifest, 0, name), 0);
		assert_bad("MISSING", name);
	}
}

/* The good manifest has none of them. */
TEST(later_keys_have_limits_too)
{
	static const char *const names[] = {
		"agent.store",	   "lockdown.caam",  "linux.devices",
		"linux.strict_ip", "lockdown.pads",  "lockdown.peers",
		"lockdown.plls",   "lockdown.power", "lockdown.watchdog_seconds"
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		set_number(names[i], 1);
		assert_good();
		set_number(names[i], UINT32_MAX);
		assert_bad("RANGE", names[i]);
	}
}

TEST(bytes_have_their_sizes)
{
	set_bytes("agent.operator_ca", ZEROS, 8192);
	set_bytes("agent.certificate", ZEROS, 2048);
	set_bytes("agent.development_secret", ZEROS, 32);
	assert_good();
	set_bytes("agent.operator_ca", ZEROS, 8193);
	assert_bad("RANGE", "agent.operator_ca");
	set_bytes("agent.certificate", ZEROS, 2049);
	assert_bad("RANGE", "agent.certificate");
	set_bytes("linux.mac", ZEROS, 5);
	assert_bad("RANGE", "linux.mac");
	set_bytes("agent.development_secret", ZEROS, 31);
	assert_bad("RANGE", "agent.development_secret");
}

TEST(an_empty_mac_address_is_the_devices)
{
	set_bytes("trusted.mac", ZEROS, 0);
	assert_good();
	set_bytes("linux.mac", ZEROS, 0);
	assert_good();
	set_number("trusted.shared", 1);
	assert_good();
	set_bytes("linux.mac", LINUX_MAC, 6);
	assert_bad("CONFLICT", "trusted.mac");
	set_bytes("linux.mac", ZEROS, 0);
	assert_good();
	set_number("trusted.shared", 1);
	assert_bad("CONFLICT", "trusted.mac");
	set_bytes("trusted.mac", TRUSTED_MAC, 1);
	assert_bad("RANGE", "trusted.mac");
}

TEST(another_version_is_named_before_its_keys_are)
{
	set_number("timer.avg_hz", 1);
	set_number("version", 2);
	assert_bad("VERSION", "version");
	set_number("timer.avg_hz", 1);
	assert_bad("UNKNOWN", "timer.avg_hz");
}

TEST(keys_that_cannot_work_together_are_refused)
{
	set_number("timer.min_hz", 1000);
	set_number("timer.max_hz", 999);
	assert_bad("CONFLICT", "timer.min_hz");
	set_bytes("trusted.mac", LINUX_MAC, 6);
	assert_bad("CONFLICT", "trusted.mac");
	set_number("trusted.shared", 1);
	assert_bad("CONFLICT", "trusted.mac");
	set_bytes("trusted.mac", "\x01\0\x5e\0\0\x01", 6);
	assert_bad("CONFLICT", "trusted.mac");
	set_number("trusted.ip", 0);
	set_number("agent.dhcp", 0);
	assert_bad("CONFLICT", "trusted.ip");
	set_number("trusted.ip", 0);
	set_number("trusted.shared", 1);
	set_bytes("trusted.mac", LINUX_MAC, 6);
	assert_bad("CONFLICT", "trusted.ip");
	set_number("update.enabled", 0);
	set_number("update.lease_seconds", 60);
	assert_bad("CONFLICT", "update.lease_seconds");
}

TEST(a_key_may_not_stand_twice)
{
	struct fdt_property *twin;

	set_number("twin", 0);
	twin = fdt_get_property_w(cna_manifest, 0, "twin", NULL);
	twin->nameoff =
		fdt_get_property(cna_manifest, 0, "agent.vlan", NULL)->nameoff;
	assert_bad("CONFLICT", "agent.vlan");
}

TEST(what_is_not_one_flat_tree_inside_the_slot_is_malformed)
{
	memset(cna_manifest, 0, sizeof(cna_manifest));
	assert_bad("MALFORMED", "/");
	fdt_set_totalsize(cna_manifest, ROOM + 1);
	assert_bad("MALFORMED", "/");
	fdt_set_off_dt_struct(cna_manifest,
			      fdt_off_dt_struct(cna_manifest) + 2);
	assert_bad("MALFORMED", "/");
	assert_true(fdt_add_subnode(cna_manifest, 0, "timer") > 0);
	assert_bad("MALFORMED", "/");
	fdt_get_property_w(cna_manifest, 0, "version", NULL)->len =
		cpu_to_fdt32(-(uint32_t)sizeof(struct fdt_property));
	assert_bad("MALFORMED", "/");
	memset(&cna_manifest[200], 0, ROOM - 200);
	assert_bad("MALFORMED", "/");
}

TEST(no_flipped_bit_passes_with_a_number_out_of_range)
{
	size_t size = fdt_off_dt_strings(cna_manifest) +
		      fdt_size_dt_strings(cna_manifest);
	unsigned int refused = 0;

	for (size_t bit = 0; bit < 8 * size; bit++) {
		const char *key;
		bool passes;

		cna_manifest[bit / 8] ^= 1U << bit % 8;
		passes = cna_manifest_check(&key) == NULL;
		refused += !passes;
		/* The error's line prints it. */
		assert_true(passes || strlen(key) < ROOM);
		for (size_t i = 0; passes && i < ARRAY_SIZE(numbers); i++) {
			assert_in_range(cna_manifest_number(numbers[i].name),
					numbers[i].least, numbers[i].most);
		}
		cna_manifest[bit / 8] ^= 1U << bit % 8;
	}
	assert_true(refused > 4 * size);
}
