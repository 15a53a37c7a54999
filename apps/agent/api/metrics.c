/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Prometheus's text format, version 0.0.4. */

#include <inttypes.h>

#include "counters.h"
#include "firmware_write.h"
#include "metric.h"
#include "metrics.h"
#include "parts.h"
#include "quarantine.h"
#include "report.h"
#include "rules.h"
#include "update_names.h"

#define BYTES_PER_MEGABIT 125000U
#define NAME_SIZE	  64U

static void write_duration(struct text *out, const char *name, const char *help,
			   uint64_t us)
{
	metric_declare(out, name, "gauge", help);
	text_add(out, "cna_%s ", name);
	text_add_duration(out, us);
	text_add(out, "\n");
}

static void write_identity(struct text *out, const struct report *report)
{
	metric_declare(out, "build_info", "gauge", "The versions.");
	text_add(
		out,
		"cna_build_info{firmware=\"%s\",smc=\"%u.%u\",service=\"%u\",api=\"%u\"} 1\n",
		report->transport.firmware_version, CNA_SMC_VERSION_MAJOR,
		CNA_SMC_VERSION_MINOR, CNA_SERVICE_VERSION, API_VERSION);
	write_duration(out, "uptime_seconds", "Time since the board's reset.",
		       report->now_us);
	metric_counter(out, "boots_total", "The boot count.",
		       report->transport.boot_count);
	metric_gauge(out, "development_key",
		     "1 if the device's key is the public one.",
		     report->transport.development_key);
}

static void write_protections(struct text *out, const struct report *report)
{
	uint32_t missing = report->status.missing_protections;

	metric_gauge(out, "protected", "1 if every protection holds.",
		     missing == 0U);
	metric_declare(out, "protection", "gauge",
		       "1 if this protection holds.");
	for (const struct protection *each = protections; each->name != NULL;
	     each++) {
		if (report_has_checked(report, each->bit)) {
			text_add(out, "cna_protection{name=\"%s\"} %d\n",
				 each->name, (missing & each->bit) == 0U);
		}
	}
}

static void write_key(struct text *out, const char *key, uint32_t value)
{
	text_add(out, "cna_lockdown{key=\"%s\"} %" PRIu32 "\n", key, value);
}

static void write_lockdown(struct text *out, const struct api_lockdown *keys)
{
	metric_declare(out, "lockdown", "gauge", "This key's value. 0 is off.");
	write_key(out, "pads", keys->pads);
	write_key(out, "peers", keys->peers);
	write_key(out, "plls", keys->plls);
	write_key(out, "power", keys->power);
	write_key(out, "strict_host", keys->strict_host);
	write_key(out, "watchdog_seconds", keys->watchdog_seconds);
}

static void write_link(struct text *out, const struct cna_status *status)
{
	metric_gauge(out, "link_up", "1 if the link is up.",
		     status->link_mbps != 0U);
	metric_gauge(out, "link_bytes_per_second", "The link's speed.",
		     (uint64_t)status->link_mbps * BYTES_PER_MEGABIT);
	metric_gauge(out, "link_full_duplex", "1 if the link is full duplex.",
		     status->full_duplex != 0U);
}

static void write_linux(struct text *out, const struct report *report)
{
	uint64_t value;

	metric_gauge(out, "quarantine_enabled", "1 if Linux is cut off.",
		     quarantine_reason(report) != NULL);
	if (quarantine_seconds_left(report, &value)) {
		metric_gauge(out, "quarantine_expires_in_seconds",
			     "Time until the quarantine ends.", value);
	}
	metric_gauge(out, "firewall_rules_lost",
		     "1 if a reset lost the rules, until others are loaded.",
		     report->status.rules_lost != 0U);
	metric_gauge(out, "linux_powered_off",
		     "1 if Linux has powered off, until a reset starts it.",
		     report->status.linux_off != 0U);
	if (report_linux_silent_us(report, &value)) {
		write_duration(out, "linux_last_frame_age_seconds",
			       "Time since Linux last moved a frame.", value);
	}
}

static void write_update_state(struct text *out,
			       const struct cna_update_status *update)
{
	metric_declare(out, "update_state", "gauge",
		       "1 for the update's state.");
	for (uint32_t i = CNA_UPDATE_STARTING; i < UPDATE_STATES; i++) {
		text_add(out, "cna_update_state{state=\"%s\"} %d\n",
			 update_state_name(i), update->state == i);
	}
	metric_declare(out, "update_hold", "gauge",
		       "1 for the reason of a hold.");
	for (uint32_t i = CNA_HOLD_REQUESTED; i < HOLD_REASONS; i++) {
		text_add(out, "cna_update_hold{reason=\"%s\"} %d\n",
			 update_hold_reason_name(i), update->hold_reason == i);
	}
	if (update->report.code != CNA_CODE_NONE) {
		metric_declare(
			out, "update_last_result_ok", "gauge",
			"1 if what last happened is what an operator asked.");
		text_add(out, "cna_update_last_result_ok{code=\"%s\"} %d\n",
			 update_code_name(update->report.code),
			 update_code_is_ok(update->report.code));
	}
}

static void write_slots(struct text *out, const struct cna_boot_report *boot)
{
	metric_declare(out, "update_slot_running", "gauge",
		       "1 if Linux came from it.");
	for (uint32_t i = 0U; i < CNA_SLOTS; i++) {
		text_add(out, "cna_update_slot_running{slot=\"%s\"} %d\n",
			 update_slot_name(i), boot->running_slot == i);
	}
	metric_declare(out, "update_slot_state", "gauge",
		       "1 for the slot's state.");
	for (uint32_t i = 0U; i < CNA_SLOTS; i++) {
		for (uint32_t state = 0U; state < SLOT_STATES; state++) {
			text_add(
				out,
				"cna_update_slot_state{slot=\"%s\",state=\"%s\"} %d\n",
				update_slot_name(i),
				update_slot_state_name(state),
				boot->slots[i].state == state);
		}
	}
	metric_declare(out, "update_slot_security_version", "gauge",
		       "That of the slot's image.");
	for (uint32_t i = 0U; i < CNA_SLOTS; i++) {
		if (boot->slots[i].size != 0U) {
			text_add(
				out,
				"cna_update_slot_security_version{slot=\"%s\"} %u\n",
				update_slot_name(i),
				boot->slots[i].security_version);
		}
	}
}

static void write_update(struct text *out, const struct report *report)
{
	const struct cna_update_status *update = &report->update;
	const struct cna_boot_report *boot = &update->report;

	metric_gauge(out, "update_enabled", "1 if the firmware takes updates.",
		     update->state != CNA_UPDATE_OFF);
	if (update->state == CNA_UPDATE_OFF) {
		return;
	}
	write_update_state(out, update);
	write_slots(out, boot);
	metric_gauge(out, "update_minimum_version",
		     "The lowest security version that boots.",
		     boot->minimum_version);
	if (boot->running_slot < CNA_SLOTS) {
		metric_gauge(out, "update_boot_protected",
			     "1 if the eMMC keeps Linux from the boot loader.",
			     (boot->flags & CNA_REPORT_UNPROTECTED) == 0U);
	}
	if (update->upload.size != 0U) {
		metric_gauge(out, "update_upload_size_bytes",
			     "The size of the upload.", update->upload.size);
		metric_gauge(out, "update_upload_received_bytes",
			     "How much of it has arrived.",
			     update->upload.received);
	}
	if (update->trial_ends_us != CNA_NEVER) {
		metric_gauge(
			out, "update_trial_expires_in_seconds",
			"Time until an unconfirmed trial falls back.",
			report_seconds_until(report, update->trial_ends_us));
	}
	if (update->lease_ends_us != CNA_NEVER) {
		metric_gauge(
			out, "update_lease_expires_in_seconds",
			"Time until the device resets into the hold.",
			report_seconds_until(report, update->lease_ends_us));
	}
}

static void write_counter(struct text *out, const struct counter *counter,
			  const struct cna_status *status)
{
	char buffer[NAME_SIZE];
	struct text name = text_in(buffer, sizeof(buffer));

	text_add(&name, "%s_%s_total", counter_group_names[counter->group],
		 counter->name);
	metric_declare(out, name.data, "counter", counter->help);
	text_add(out, "cna_%s ", name.data);
	counter_write(out, counter, status);
	text_add(out, "\n");
}

static void write_counters(struct text *out, const struct report *report)
{
	struct api_refusal refusal;

	for (size_t i = 0U; i < counter_rows; i++) {
		if (counters[i].group != GROUP_REFUSALS) {
			write_counter(out, &counters[i], &report->status);
		}
	}
	metric_counter(out, "connections_total",
		       "Connections that authenticated.",
		       report->transport.connections);

	metric_declare(out, "refusals_total", "counter",
		       "Calls, frames, connections and requests refused.");
	for (size_t i = 0U; report_refusal(report, i, &refusal); i++) {
		text_add(out, "cna_refusals_total{kind=\"%s\"} %" PRIu64 "\n",
			 refusal.kind, refusal.count);
	}
}

static void write_rules(struct text *out, const struct cna_policy *policy,
			const struct cna_rule_counters *rule_counters)
{
	static const struct {
		const char *name;
		const char *help;
	} metrics[RULE_COUNTERS] = {
		[RULE_PACKETS] = { "firewall_rule_packets_total",
				   "Packets that the rule matched." },
		[RULE_BYTES] = { "firewall_rule_bytes_total",
				 "Bytes that the rule matched." },
		[RULE_DROPPED] = { "firewall_rule_dropped_total",
				   "Packets that the rule dropped." },
	};

	metric_gauge(out, "firewall_rules", "Rules in force.",
		     policy->rule_count);
	for (enum rule_counter kind = RULE_PACKETS; kind < RULE_COUNTERS;
	     kind++) {
		metric_declare(out, metrics[kind].name, "counter",
			       metrics[kind].help);
		for (unsigned int i = 0U; i < policy->rule_count; i++) {
			text_add(
				out,
				"cna_%s{rule=\"%u\",direction=\"%s\",action=\"%s\"} %" PRIu64
				"\n",
				metrics[kind].name, i + 1U,
				rule_directions[policy->rules[i].direction],
				rule_actions[policy->rules[i].action],
				rule_counter_value(&rule_counters[i], kind));
		}
	}
}

enum http_status metrics_get(struct exchange *exchange)
{
	struct text *out = &exchange->answer;
	struct report report;
	struct cna_policy policy;
	struct cna_rule_counters rule_counters[CNA_RULES_MAX];
	int result = report_take(&report);

	if (result == CNA_OK) {
		result = cna_get_policy(&policy, rule_counters);
	}
	if (result != CNA_OK) {
		return exchange_monitor_failed(exchange, result);
	}
	write_identity(out, &report);
	write_protections(out, &report);
	write_lockdown(out, &report.transport.lockdown);
	write_link(out, &report.status);
	write_linux(out, &report);
	write_update(out, &report);
	firmware_write_metrics(out, report.transport.firmware);
	write_counters(out, &report);
	write_rules(out, &policy, rule_counters);
	for (const struct api_part *const *part = parts_list(); *part != NULL;
	     part++) {
		if ((*part)->write_metrics != NULL) {
			(*part)->write_metrics(out);
		}
	}
	return HTTP_OK;
}
