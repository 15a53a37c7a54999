/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <string.h>

#include "address.h"
#include "api/json_write.h"
#include "connections.h"
#include "events/events.h"
#include "site.h"
#include "store/store.h"

/* The answer may wait 2 s for the store, and must then leave the old way. */
#define CHANGE_DELAY_US	  (3U * US_PER_SECOND)
#define TRIAL_SECONDS	  120U
#define TRIAL_SECONDS_MAX 86400U
#define NOTE_SIZE	  96U

enum {
	NEXT_BOOT = PROFILE_KEYS,
	TRIAL_LENGTH,
	IN_FORCE,
	OUTLASTS_RESET,
	TRIAL_LEFT,
	STORED
};

static const char *const keys[] = {
	PROFILE_KEY_NAMES,
	[NEXT_BOOT] = "next_boot",
	[TRIAL_LENGTH] = "trial_seconds",
	[IN_FORCE] = "in_force",
	[OUTLASTS_RESET] = "outlasts_reset",
	[TRIAL_LEFT] = "trial_expires_in_seconds",
	[STORED] = "stored",
	NULL,
};

struct request {
	struct profile profile;
	bool next_boot;
	uint64_t trial_seconds;
};

static struct network manifests;
static struct profile kept;
static struct network settled; /* in force, but for a trial */
/* While `kept` is not stored. Zeros if that began in an earlier life. */
static struct network on_card;
static struct profile trial;
static uint64_t trial_ends_us = CNA_NEVER;
static uint64_t change_us = CNA_NEVER;

static bool is_on_trial(void)
{
	return trial_ends_us != CNA_NEVER;
}

static bool awaits_next_boot(void)
{
	return !is_on_trial() && !network_equals(&kept.network, &settled);
}

static const struct profile *latest(void)
{
	return is_on_trial() ? &trial : &kept;
}

static const struct network *after_a_reset(void)
{
	return store_is_stored(STORE_SETTINGS) ? &kept.network : &on_card;
}

void site_start(const struct network *from_manifest)
{
	manifests = *from_manifest;
	kept = profile_load(&manifests);
	settled = kept.network;
	address_set_name(kept.name);
	address_change(&settled);
}

uint64_t site_run(uint64_t now_us)
{
	const struct network *network;

	if (now_us >= trial_ends_us) {
		events_note(
			"dropped the settings on trial: nobody confirmed them");
		trial_ends_us = CNA_NEVER;
		change_us = now_us;
	}
	if (now_us < change_us) {
		return CNA_RUN_WHEN_NEEDED;
	}
	change_us = CNA_NEVER;
	network = is_on_trial() ? &trial.network : &settled;
	address_change(network);
	connections_move(network->https_port);
	return CNA_RUN_SOON;
}

const struct profile *site_profile(void)
{
	return &kept;
}

void site_keep(const struct profile *profile)
{
	on_card = *after_a_reset();
	kept = *profile;
	profile_save(&kept, &manifests);
	if (is_on_trial()) {
		trial_ends_us = CNA_NEVER;
		change_us = cna_now_us() + CHANGE_DELAY_US;
	}
}

enum http_status site_require_store(struct exchange *exchange)
{
	if (store_state() != STORE_NONE) {
		return HTTP_OK;
	}
	text_add(
		&exchange->reason,
		"this device has no store: that needs agent.store, and a secret of its own");
	return HTTP_CONFLICT;
}

enum http_status site_get(struct exchange *exchange)
{
	struct text *out = &exchange->answer;
	const struct profile *profile = latest();
	uint64_t now_us = cna_now_us();

	json_put_open(out, NULL, '{');
	profile_write(out, profile);
	json_put_bool(out, keys[IN_FORCE],
		      network_equals(&profile->network, address_network()));
	json_put_bool(out, keys[NEXT_BOOT], awaits_next_boot());
	json_put_bool(out, keys[OUTLASTS_RESET],
		      network_equals(after_a_reset(), address_network()));
	if (is_on_trial()) {
		uint64_t left_us = LWIP_MAX(trial_ends_us, now_us) - now_us;

		json_put_number(out, keys[TRIAL_LEFT],
				(left_us + US_PER_SECOND - 1U) / US_PER_SECOND);
	} else {
		json_put_null(out, keys[TRIAL_LEFT]);
	}
	json_put_close(out, '}');
	return HTTP_OK;
}

static bool read_request(struct exchange *exchange, struct request *request)
{
	struct json_reader reader;
	struct json_object object;
	bool names_network = false;

	json_start(&reader, exchange->body, &exchange->reason);
	object = json_read_object(&reader, keys);
	while (json_next_member(&reader, &object)) {
		if (object.current < PROFILE_KEYS) {
			names_network |= object.current >= PROFILE_KEY_ADDRESS;
			profile_read_member(&reader, &object,
					    &request->profile);
		} else if (object.current == NEXT_BOOT) {
			request->next_boot = json_read_bool(&reader);
		} else if (object.current == TRIAL_LENGTH) {
			request->trial_seconds = json_read_number(
				&reader, 1U, TRIAL_SECONDS_MAX);
		} else if (object.current != TRIAL_LEFT) {
			(void)json_read_bool(&reader);
		} else if (!json_skip_null(&reader)) {
			(void)json_read_number(&reader, 0U, UINT32_MAX);
		}
	}
	profile_check(&reader, &object, &request->profile);
	if (request->next_boot && json_has(&object, TRIAL_LENGTH)) {
		json_fail(
			&reader,
			"trial_seconds: settings for the next boot get no trial");
	}
	/* Or a new name would bring in a network that has had no trial. */
	if (!names_network && !json_has(&object, NEXT_BOOT)) {
		request->next_boot = awaits_next_boot();
	}
	return json_finish(&reader);
}

static void add_ip(struct text *out, uint32_t ip)
{
	const ip4_addr_t address = { lwip_htonl(ip) };
	char dotted[IP4ADDR_STRLEN_MAX];

	text_add(out, "%s", ip4addr_ntoa_r(&address, dotted, sizeof(dotted)));
}

static void note(struct exchange *exchange, const char *verb,
		 const struct profile *profile)
{
	const struct network *network = &profile->network;
	char buffer[NOTE_SIZE];
	struct text what = text_in(buffer, sizeof(buffer));

	if (network->dhcp) {
		text_add(&what, "dhcp");
	} else {
		add_ip(&what, network->ip);
		text_add(&what, "/%u", network->prefix_length);
	}
	if (network->gateway != 0U) {
		text_add(&what, ", gateway ");
		add_ip(&what, network->gateway);
	}
	if (network->vlan != 0U) {
		text_add(&what, ", VLAN %u", network->vlan);
	} else {
		text_add(&what, ", no VLAN");
	}
	exchange_note(exchange, "%s settings: %s, port %u, name '%s'", verb,
		      what.data, network->https_port, profile->name);
}

enum http_status site_put(struct exchange *exchange)
{
	struct request request = { *latest(), false, TRIAL_SECONDS };
	const struct profile *wanted = &request.profile;
	enum http_status status = site_require_store(exchange);
	bool is_stored;

	if (status != HTTP_OK) {
		return status;
	}
	if (!read_request(exchange, &request)) {
		return HTTP_BAD_REQUEST;
	}
	is_stored = network_equals(&wanted->network, &kept.network);
	change_us = cna_now_us() + CHANGE_DELAY_US;

	/* The request itself shows that the network in force works. */
	if (!request.next_boot && !is_stored &&
	    !network_equals(&wanted->network, address_network())) {
		trial = *wanted;
		trial_ends_us =
			change_us + request.trial_seconds * US_PER_SECOND;
		note(exchange, "began to try", wanted);
		return site_get(exchange);
	}
	if (!is_stored || (strcmp(wanted->name, kept.name) != 0)) {
		note(exchange, "changed the", wanted);
	}
	if (!request.next_boot) {
		settled = wanted->network;
	}
	site_keep(wanted);
	exchange->awaits_store = true;
	return site_get(exchange);
}
