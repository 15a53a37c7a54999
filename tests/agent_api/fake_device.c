/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <string.h>

#include "custody.h"
#include "fake_device.h"
#include "policy_check.h"

struct fake_device device;

static void describe_transport(struct api_transport *transport)
{
	*transport = device.transport;
}

static void note(const struct caller *caller, const char *what)
{
	(void)caller;
	(void)what;
}

static bool has_store(void)
{
	return device.has_store;
}

static void write_unstored(struct text *out)
{
	(void)out;
}

static uint64_t ticket(void)
{
	return device.changes;
}

static enum keeping progress(uint64_t of_ticket)
{
	return (of_ticket <= device.stored_changes) ? KEEPING_DONE
						    : device.keeping;
}

static void keep(void)
{
}

static bool never(void)
{
	return false;
}

static void amend(struct report *report)
{
	(void)report;
}

void fake_device_add_store(void)
{
	static const struct policy_custody custody = {
		.keep_quarantine = keep,
		.keep_rules = keep,
		.recalls_lost_rules = never,
		.has_stored_quarantine = never,
		.amend = amend,
	};

	device.has_store = true;
	custody_set_policy(&custody);
}

void fake_device_open(struct api_connection *connection)
{
	api_open(connection);
	api_identify(connection, &device.caller);
}

void fake_device_boot(void)
{
	static const struct keeper keeper = {
		.note = note,
		.has_store = has_store,
		.write_unstored = write_unstored,
		.ticket = ticket,
		.progress = progress,
	};

	memset(&device, 0, sizeof(device));
	device.status.link_mbps = 1000U;
	device.status.full_duplex = 1U;
	device.status.quarantine_ends_us = CNA_NEVER;
	device.status.linux_moved_us = CNA_NEVER;
	device.policy.version = CNA_POLICY_VERSION;
	device.transport.firmware_version = "9.8.7";
	device.transport.refusals = device.refusals;
	device.now_us = 1000000U;
	device.good_calls = UINT64_MAX;
	fake_update_start(CNA_UPDATE_OFF);
	device.caller.role = ROLE_ADMIN;
	device.keeping = KEEPING_LATER;
	api_init(describe_transport);
	keeper_init(&keeper);
	custody_set_policy(NULL);
}

bool fake_call_fails(void)
{
	if (device.good_calls == 0U) {
		return true;
	}
	device.good_calls--;
	return false;
}

uint64_t cna_now_us(void)
{
	return device.now_us;
}

struct cna_endpoint cna_get_endpoint(void)
{
	return (struct cna_endpoint){
		.mac = { 0x02, 0x00, 0x0a, 0xbc, 0xde, 0xff },
		.ip = 0xc0000207U,
	};
}

int cna_get_status(struct cna_status *status)
{
	*status = device.status;
	return fake_call_fails() ? CNA_E_RANGE : CNA_OK;
}

int cna_set_quarantine(uint64_t ends_us)
{
	if (fake_call_fails()) {
		return CNA_E_RANGE;
	}
	if ((ends_us == 0U) && (device.status.rules_lost != 0U)) {
		return CNA_E_DENIED;
	}
	device.status.quarantine =
		(ends_us != 0U) ? CNA_QUARANTINE_REQUESTED : CNA_QUARANTINE_OFF;
	device.status.quarantine_ends_us =
		(ends_us != 0U) ? ends_us : CNA_NEVER;
	device.changes++;
	return device.forgetful ? CNA_E_AGAIN : CNA_OK;
}

int cna_set_policy(const struct cna_policy *policy)
{
	if (fake_call_fails()) {
		return CNA_E_RANGE;
	}
	if (!cna_policy_is_valid(policy)) {
		return CNA_E_INVALID;
	}
	device.policy = *policy;
	device.status.rule_count = policy->rule_count;
	memset(device.rule_counters, 0, sizeof(device.rule_counters));
	device.changes++;
	return device.forgetful ? CNA_E_AGAIN : CNA_OK;
}

int cna_get_policy(struct cna_policy *policy,
		   struct cna_rule_counters counters[CNA_RULES_MAX])
{
	*policy = device.policy;
	memcpy(counters, device.rule_counters, sizeof(device.rule_counters));
	return fake_call_fails() ? CNA_E_RANGE : CNA_OK;
}
