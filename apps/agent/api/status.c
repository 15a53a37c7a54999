/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "address.h"
#include "counters.h"
#include "firmware_write.h"
#include "json_write.h"
#include "parts.h"
#include "quarantine.h"
#include "report.h"
#include "status.h"
#include "update_write.h"

static void write_versions(struct text *out, const struct report *report)
{
	json_put_open(out, "versions", '{');
	json_put_string(out, "firmware", report->transport.firmware_version);
	json_put_key(out, "smc");
	text_add(out, "\"%u.%u\"", CNA_SMC_VERSION_MAJOR,
		 CNA_SMC_VERSION_MINOR);
	json_put_number(out, "service", CNA_SERVICE_VERSION);
	json_put_number(out, "api", API_VERSION);
	json_put_close(out, '}');
}

static void write_protections(struct text *out, const struct report *report)
{
	uint32_t missing = report->status.missing_protections;

	json_put_bool(out, "protected", missing == 0U);
	json_put_open(out, "protections", '{');
	for (const struct protection *each = protections; each->name != NULL;
	     each++) {
		if (report_has_checked(report, each->bit)) {
			json_put_bool(out, each->name,
				      (missing & each->bit) == 0U);
		}
	}
	json_put_close(out, '}');
}

static void write_lockdown(struct text *out, const struct api_lockdown *keys)
{
	json_put_open(out, "lockdown", '{');
	json_put_bool(out, "pads", keys->pads);
	json_put_bool(out, "peers", keys->peers);
	json_put_bool(out, "plls", keys->plls);
	json_put_bool(out, "power", keys->power);
	json_put_bool(out, "strict_host", keys->strict_host);
	json_put_number(out, "watchdog_seconds", keys->watchdog_seconds);
	json_put_close(out, '}');
}

static void write_link(struct text *out, const struct cna_status *status)
{
	json_put_open(out, "link", '{');
	json_put_bool(out, "up", status->link_mbps != 0U);
	json_put_number(out, "mbps", status->link_mbps);
	json_put_bool(out, "full_duplex", status->full_duplex != 0U);
	json_put_close(out, '}');
}

static void write_address(struct text *out, const struct report *report)
{
	const uint8_t *mac = report->endpoint.mac;
	uint32_t ip = report->endpoint.ip;
	const uint8_t octets[] = { (uint8_t)(ip >> 24), (uint8_t)(ip >> 16),
				   (uint8_t)(ip >> 8), (uint8_t)ip };

	json_put_open(out, "address", '{');
	json_put_key(out, "mac");
	text_add(out, "\"%02x:%02x:%02x:%02x:%02x:%02x\"", mac[0], mac[1],
		 mac[2], mac[3], mac[4], mac[5]);
	json_put_key(out, "ip");
	text_add(out, "\"");
	address_write(out, CNA_IPV4, octets);
	text_add(out, "\"");
	json_put_bool(out, "dhcp", report->transport.dhcp);
	if (report->transport.vlan != 0U) {
		json_put_number(out, "vlan", report->transport.vlan);
	} else {
		json_put_null(out, "vlan");
	}
	json_put_close(out, '}');
}

static void write_group(struct text *out, const struct report *report,
			enum counter_group group)
{
	json_put_open(out, counter_group_names[group], '{');
	for (size_t i = 0U; i < counter_rows; i++) {
		if (counters[i].group == group) {
			json_put_key(out, counters[i].name);
			counter_write(out, &counters[i], &report->status);
		}
	}
	json_put_close(out, '}');
}

static void write_linux(struct text *out, const struct report *report)
{
	uint64_t silent_us;

	json_put_open(out, "linux", '{');
	json_put_bool(out, "powered_off", report->status.linux_off != 0U);
	json_put_key(out, "last_frame_seconds_ago");
	if (report_linux_silent_us(report, &silent_us)) {
		text_add_duration(out, silent_us);
	} else {
		text_add(out, "null");
	}
	json_put_close(out, '}');
}

static void write_refusals(struct text *out, const struct report *report)
{
	struct api_refusal refusal;

	json_put_open(out, counter_group_names[GROUP_REFUSALS], '{');
	for (size_t i = 0U; report_refusal(report, i, &refusal); i++) {
		json_put_number(out, refusal.kind, refusal.count);
	}
	json_put_close(out, '}');
}

enum http_status status_get(struct exchange *exchange)
{
	struct text *out = &exchange->answer;
	struct report report;
	int result = report_take(&report);

	if (result != CNA_OK) {
		return exchange_monitor_failed(exchange, result);
	}
	json_put_open(out, NULL, '{');
	json_put_number(out, "version", API_VERSION);
	write_versions(out, &report);
	json_put_number(out, "uptime_seconds", report.now_us / US_PER_SECOND);
	json_put_number(out, "boot_count", report.transport.boot_count);
	json_put_bool(out, "development_key", report.transport.development_key);
	write_protections(out, &report);
	write_lockdown(out, &report.transport.lockdown);
	write_link(out, &report.status);
	write_address(out, &report);
	quarantine_write(out, "quarantine", &report);

	json_put_open(out, "firewall", '{');
	json_put_number(out, "rules", report.status.rule_count);
	json_put_bool(out, "rules_lost", report.status.rules_lost != 0U);
	json_put_close(out, '}');

	update_write(out, "update", &report);
	firmware_write(out, "firmware", report.transport.firmware);

	json_put_open(out, "traffic", '{');
	write_group(out, &report, GROUP_LINUX);
	write_group(out, &report, GROUP_TRUSTED);
	json_put_close(out, '}');

	write_linux(out, &report);
	json_put_number(out, "connections", report.transport.connections);
	write_refusals(out, &report);
	write_group(out, &report, GROUP_SERVICE);
	write_group(out, &report, GROUP_MONITOR);
	for (const struct api_part *const *part = parts_list(); *part != NULL;
	     part++) {
		if ((*part)->write_status != NULL) {
			(*part)->write_status(out);
		}
	}
	json_put_close(out, '}');
	return HTTP_OK;
}
