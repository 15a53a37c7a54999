/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Lets host_agent.py make api.h's calls, and set the fake device's state. Each
 * line in is "COMMAND NUMBER NUMBER TEXT", and is answered by a line.
 */

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fake_device.h"
#include "image.h"

#define CONNECTIONS 4U
#define KIND_SIZE   41U
#define SET(name, field)               \
	if (strcmp(text, name) == 0) { \
		device.field = value;  \
		return;                \
	}

static struct api_connection *connections[CONNECTIONS];

static void print_hex(const void *bytes, size_t length)
{
	for (size_t i = 0U; i < length; i++) {
		printf("%02x", ((const uint8_t *)bytes)[i]);
	}
}

static size_t read_hex(const char *hex, void *bytes, size_t room)
{
	size_t length = 0U;

	for (; (length < room) && (hex[2U * length] != '\0'); length++) {
		char pair[] = { hex[2U * length], hex[2U * length + 1U], '\0' };

		((uint8_t *)bytes)[length] = (uint8_t)strtoul(pair, NULL, 16);
	}
	return length;
}

static void set(const char *text, size_t index, uint64_t value)
{
	SET("now_us", now_us)
	SET("role", caller.role)
	SET("keeping", keeping)
	SET("stored_changes", stored_changes)
	SET("good_calls", good_calls)
	SET("missing_protections", status.missing_protections)
	SET("forgetful", forgetful)
	SET("rules_lost", status.rules_lost)
	SET("linux_off", status.linux_off)
	SET("link_mbps", status.link_mbps)
	SET("full_duplex", status.full_duplex)
	SET("quarantine", status.quarantine)
	SET("quarantine_ends_us", status.quarantine_ends_us)
	SET("linux_moved_us", status.linux_moved_us)
	SET("counter", status.counters[index])
	SET("packets", rule_counters[index].packets)
	SET("bytes", rule_counters[index].bytes)
	SET("dropped", rule_counters[index].dropped)
	SET("boot_count", transport.boot_count)
	SET("development_key", transport.development_key)
	SET("pads", transport.lockdown.pads)
	SET("peers", transport.lockdown.peers)
	SET("plls", transport.lockdown.plls)
	SET("power", transport.lockdown.power)
	SET("strict_host", transport.lockdown.strict_host)
	SET("watchdog_seconds", transport.lockdown.watchdog_seconds)
	SET("dhcp", transport.dhcp)
	SET("vlan", transport.vlan)
	SET("connections", transport.connections)
	abort();
}

/* The bytes of a struct cna_update_status. */
static void set_update(const char *hex)
{
	if (read_hex(hex, &fake_update.status, SIZE_MAX) !=
	    sizeof(fake_update.status)) {
		abort();
	}
}

/* The bytes of a struct cna_firmware_report. */
static void set_firmware(const char *hex)
{
	if (read_hex(hex, &device.firmware, SIZE_MAX) !=
	    sizeof(device.firmware)) {
		abort();
	}
	device.transport.firmware = &device.firmware;
}

static void add_refusal(const char *kind, uint64_t count)
{
	static char kinds[API_REFUSALS_MAX][KIND_SIZE];
	size_t index = device.transport.refusal_kinds++;

	snprintf(kinds[index], KIND_SIZE, "%s", kind);
	device.refusals[index] = (struct api_refusal){ kinds[index], count };
}

/* On the heap and full of rubbish, as the transport may hand it over. */
static void open_connection(size_t index)
{
	free(connections[index]);
	connections[index] = malloc(sizeof(struct api_connection));
	if (connections[index] == NULL) {
		abort();
	}
	memset(connections[index], 0xa5, sizeof(struct api_connection));
	fake_device_open(connections[index]);
}

static void feed(struct api_connection *connection, const char *hex)
{
	uint8_t *bytes;
	size_t room = api_input(connection, &bytes);
	size_t length = read_hex(hex, bytes, room);

	api_received(connection, length);
	printf("%zu", length);
}

static void drain(struct api_connection *connection, size_t most)
{
	const uint8_t *bytes;
	size_t length = api_output(connection, &bytes);

	length = (length < most) ? length : most;
	print_hex(bytes, length);
	api_sent(connection, length);
}

static void run(const char *command, size_t index, uint64_t value,
		const char *text)
{
	if (strcmp(command, "boot") == 0) {
		fake_device_boot();
	} else if (strcmp(command, "store") == 0) {
		fake_device_add_store();
	} else if (strcmp(command, "set") == 0) {
		set(text, index, value);
	} else if (strcmp(command, "refusal") == 0) {
		add_refusal(text, value);
	} else if (strcmp(command, "policy") == 0) {
		print_hex(&device.policy, sizeof(device.policy));
	} else if (strcmp(command, "effects") == 0) {
		printf("%" PRIu64 " %" PRIu64, device.changes,
		       device.status.quarantine_ends_us);
	} else if (strcmp(command, "update") == 0) {
		set_update(text);
		fake_update.lease_us = value;
	} else if (strcmp(command, "firmware") == 0) {
		set_firmware(text);
	} else if (strcmp(command, "is_firmware") == 0) {
		printf("%d", image_is_firmware(&fake_update.status.upload));
	} else if (strcmp(command, "update_state") == 0) {
		fake_update.status.state = value;
	} else if (strcmp(command, "update_effects") == 0) {
		printf("%" PRIu64 " %" PRIu64 " %u %u", fake_update.commands,
		       fake_update.upload_changes, fake_update.request,
		       fake_update_crc32());
	} else if (strcmp(command, "open") == 0) {
		open_connection(index);
	} else if (strcmp(command, "feed") == 0) {
		feed(connections[index], text);
	} else if (strcmp(command, "drain") == 0) {
		drain(connections[index], value);
	} else if (strcmp(command, "poll") == 0) {
		api_identify(connections[index], &device.caller);
		api_poll(connections[index]);
	} else if (strcmp(command, "time_out") == 0) {
		api_time_out(connections[index]);
	} else if (strcmp(command, "state") == 0) {
		printf("%d %d", api_state(connections[index]),
		       api_wants_reset(connections[index]));
	} else {
		abort();
	}
}

int main(void)
{
	char *line = NULL;
	size_t size = 0U;

	while (getline(&line, &size, stdin) > 0) {
		char *rest = line;
		const char *command = strsep(&rest, " ");
		size_t index = strtoull(strsep(&rest, " "), NULL, 10);
		uint64_t value = strtoull(strsep(&rest, " "), NULL, 10);

		run(command, index, value, strsep(&rest, "\n"));
		printf("\n");
		fflush(stdout);
	}
	free(line);
	return 0;
}
