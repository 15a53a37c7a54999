/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * No courier runs between a request for a reset and that reset. So those
 * requests only look at the claim, which is taken before them or in the hold.
 */

#include <string.h>

#include "api/custody.h"
#include "api/digest.h"
#include "api/json_write.h"
#include "api/report.h"
#include "api/update.h"
#include "api/update_names.h"
#include "claim.h"
#include "events/events.h"
#include "orders.h"
#include "policy/policy.h"
#include "record.h"
#include "request.h"
#include "store/store.h"

#define POLL_US	       100000U
/* Past this, someone has probably finished the job in another way. */
#define MEMORY_SECONDS 86400U
#define NOTE_SIZE      160U

static uint64_t poll_us;

static bool is_quarantined(const struct report *report)
{
	return report->status.quarantine != CNA_QUARANTINE_OFF;
}

/* The last step, a release, is the operator's. */
static bool is_over(const struct claim *claim, const struct report *report)
{
	return (report->update.state == CNA_UPDATE_RUNNING) &&
	       (claim->boot != store_boots()) &&
	       !((claim->release != 0U) && is_quarantined(report));
}

static void note_end(const struct claim *claim, const struct report *report,
		     bool was_update)
{
	const struct cna_boot_report *boot = &report->update.report;
	const struct cna_firmware_report *firmware = report->transport.firmware;
	char buffer[NOTE_SIZE];
	struct text note = text_in(buffer, sizeof(buffer));

	text_add(&note, "the %s by %s has ended",
		 was_update ? "update" : "claim", claim->name);
	if (was_update && (boot->running_slot < CNA_SLOTS)) {
		text_add(&note, ": slot %s runs, security version %u",
			 update_slot_name(boot->running_slot),
			 boot->slots[boot->running_slot].security_version);
	}
	if (was_update && (firmware != NULL) &&
	    ((firmware->flags & CNA_FIRMWARE_UPDATES) != 0U)) {
		text_add(&note, ", on firmware %s", firmware->name);
	}
	events_note(note.data);
}

/* The claim, unless it has ended just now. */
static struct claim current(void)
{
	struct claim claim = claim_get();
	bool is_update = claim_names_image(&claim) || claim_saw_trial(&claim);
	struct report report;

	if (!claim_exists(&claim) || (report_take(&report) != CNA_OK)) {
		return claim;
	}
	orders_follow(&claim, &report.update);
	if (is_over(&claim, &report)) {
		note_end(&claim, &report, is_update);
	} else if (countdown_elapsed(&claim.expiry) < MEMORY_SECONDS) {
		return claim;
	}
	claim_drop();
	return claim_get();
}

static bool stops(const struct claim *claim, const struct caller *caller)
{
	/* guard: one-updater */
	return !claim_is_of(claim, caller) &&
	       (countdown_left(&claim->expiry) != 0U);
}

static enum http_status refuse(struct exchange *exchange,
			       const struct claim *claim)
{
	struct text *reason = &exchange->reason;

	text_add(reason, "%s is updating this device",
		 (claim->name[0] != '\0') ? claim->name : "another operator");
	if (claim_names_image(claim)) {
		text_add(reason, " to ");
		digest_write(reason, claim->sha256);
	}
	text_add(reason,
		 ". The claim expires in %u s, and an admin can take it over",
		 (unsigned int)countdown_left(&claim->expiry));
	return HTTP_CONFLICT;
}

static enum http_status admit(struct exchange *exchange)
{
	struct claim claim = claim_get();

	/* The holder's upload comes this way with every piece. */
	if (claim_is_of(&claim, exchange->caller)) {
		return HTTP_OK;
	}
	claim = current();
	return stops(&claim, exchange->caller) ? refuse(exchange, &claim)
					       : HTTP_OK;
}

static bool is_renewal(const struct claim *before, const struct claim *claim,
		       const struct caller *caller)
{
	return claim_is_of(before, caller) &&
	       (countdown_left(&before->expiry) != 0U) &&
	       (memcmp(before->sha256, claim->sha256, CNA_DIGEST_SIZE) == 0);
}

static void note_claim(struct exchange *exchange, const struct claim *before,
		       const struct claim *claim)
{
	char buffer[NOTE_SIZE];
	struct text image = text_in(buffer, sizeof(buffer));

	if (stops(before, exchange->caller)) {
		exchange_note(exchange, "took the update over from %s",
			      before->name);
	}
	if (claim->expiry.seconds == 0U) {
		exchange_note(exchange, "gave up the claim to an update");
	} else if (!is_renewal(before, claim, exchange->caller)) {
		text_add(&image, "claimed the device for %s",
			 claim_names_image(claim) ? "image " : "a hold");
		if (claim_names_image(claim)) {
			digest_write(&image, claim->sha256);
		}
		exchange_note(exchange, "%s", image.data);
	}
}

/* So a client that knows of no claim has one too. */
static void note_upload(struct exchange *exchange,
			const uint8_t sha256[CNA_DIGEST_SIZE])
{
	struct claim before = current();
	struct claim claim = before;

	(void)memcpy(claim.sha256, sha256, CNA_DIGEST_SIZE);
	/* An upload in many parts is not a write for each. */
	if (is_renewal(&before, &claim, exchange->caller) &&
	    (countdown_left(&before.expiry) > (CLAIM_SECONDS / 2U))) {
		return;
	}
	claim_assign(&claim, exchange->caller, CLAIM_SECONDS);
	claim_put(&claim);
	note_claim(exchange, &before, &claim);
}

/* Whoever orders a quarantine outranks an update that would end it. */
static void forbid_release(void)
{
	struct claim claim = claim_get();

	/* guard: order-outranks-update */
	if (claim.release != 0U) {
		claim.release = 0U;
		claim_put(&claim);
	}
}

static void write_claim(struct text *out, const char *key)
{
	struct claim claim = current();

	json_put_open(out, key, '{');
	json_put_number(out, "version", CLAIM_API_VERSION);
	if (claim_exists(&claim)) {
		json_put_string(out, "operator", claim.name);
	} else {
		json_put_null(out, "operator");
	}
	if (claim_names_image(&claim)) {
		digest_put(out, "sha256", claim.sha256);
	} else {
		json_put_null(out, "sha256");
	}
	json_put_bool(out, "release", claim.release != 0U);
	json_put_number(out, "expires_in_seconds",
			countdown_left(&claim.expiry));
	json_put_close(out, '}');
}

static enum http_status check_available(struct exchange *exchange)
{
	struct cna_update_status update;
	enum http_status status = update_take_status(exchange, &update);

	if (status != HTTP_OK) {
		return status;
	}
	if (store_state() == STORE_NONE) {
		text_add(&exchange->reason,
			 "this device has no store, so it keeps no claim");
		return HTTP_CONFLICT;
	}
	return HTTP_OK;
}

static enum http_status claim_route_get(struct exchange *exchange)
{
	enum http_status status = check_available(exchange);

	if (status == HTTP_OK) {
		write_claim(&exchange->answer, NULL);
	}
	return status;
}

static enum http_status check_right(struct exchange *exchange,
				    const struct claim *claim, bool take_over)
{
	if (take_over && (exchange->caller->role < ROLE_ADMIN)) {
		return exchange_needs_admin(exchange, "a takeover");
	}
	return (!take_over && stops(claim, exchange->caller))
		       ? refuse(exchange, claim)
		       : HTTP_OK;
}

static void grant(struct exchange *exchange, const struct claim *before,
		  const struct claim_request *request,
		  const struct report *report)
{
	bool quarantined = is_quarantined(report);
	bool expires = report->status.quarantine_ends_us != CNA_NEVER;
	struct claim claim = *before;

	claim_assign(&claim, exchange->caller, request->seconds);
	if (request->has_sha256) {
		(void)memcpy(claim.sha256, request->sha256, CNA_DIGEST_SIZE);
	}
	if (request->has_release) {
		claim.release = request->release ? 1U : 0U;
	} else if (!quarantined) {
		claim.release = 1U;
	}
	/* A step of the update, so the claim is put afterwards as it is now. */
	if (request->quarantine && (!quarantined || expires)) {
		(void)cna_set_quarantine(CNA_NEVER);
		custody_of_policy()->keep_quarantine();
		exchange_note(exchange, "quarantined Linux for an update");
		quarantined = true;
	}
	if ((request->seconds != 0U) ||
	    (claim_exists(before) && (claim.release != 0U) && quarantined)) {
		claim_put(&claim);
	} else if (claim_exists(before)) {
		claim_drop();
	} else {
		return;
	}
	note_claim(exchange, before, &claim);
}

static enum http_status claim_route_put(struct exchange *exchange)
{
	enum http_status status = check_available(exchange);
	struct claim_request request;
	struct report report;
	struct claim before;
	int result;

	if (status != HTTP_OK) {
		return status;
	}
	if (!claim_request_read(exchange, &request)) {
		return HTTP_BAD_REQUEST;
	}
	before = current();
	status = check_right(exchange, &before, request.take_over);
	if (status != HTTP_OK) {
		return status;
	}
	result = report_take(&report);
	if (result != CNA_OK) {
		return exchange_monitor_failed(exchange, result);
	}
	grant(exchange, &before, &request, &report);
	exchange->awaits_store = true;
	write_claim(&exchange->answer, NULL);
	return HTTP_OK;
}

static void write_status(struct text *out)
{
	if (store_state() != STORE_NONE) {
		write_claim(out, "claim");
	}
}

static void start(void)
{
	static const struct update_custody custody = {
		.admit = admit,
		.note_upload = note_upload,
		.note_order = orders_note,
		.note_reset = orders_note_reset,
	};
	struct claim claim = claim_get();

	if (store_state() == STORE_NONE) {
		return;
	}
	custody_set_update(&custody);
	policy_on_order(forbid_release);
	/* The lost change may have ended it, or forbidden the release. */
	if (store_lost(STORE_UPDATE)) {
		claim_drop();
		return;
	}
	if (countdown_revive(&claim.expiry)) {
		claim_put(&claim);
	}
	if (store_is_fresh_boot() && policy_is_in_doubt()) {
		forbid_release();
	}
	if (store_is_fresh_boot()) {
		orders_start();
	}
}

static uint64_t run(uint64_t now_us)
{
	struct cna_update_status update;

	if ((store_state() == STORE_NONE) || (now_us < poll_us)) {
		return CNA_RUN_WHEN_NEEDED;
	}
	/* Until the report in every run, since U-Boot is about to leave. */
	if ((cna_update_get_status(&update) == CNA_OK) &&
	    (update.state != CNA_UPDATE_STARTING)) {
		poll_us = now_us + POLL_US;
		(void)current();
	}
	return CNA_RUN_WHEN_NEEDED;
}

static const struct route routes[] = {
	{ "/v1/claim", HTTP_GET, ROLE_VIEWER, claim_route_get, NULL, NULL },
	{ "/v1/claim", HTTP_PUT, ROLE_OPERATOR, claim_route_put, NULL, NULL },
};

const struct duty claim_duty = {
	.api = { DUTY_ROUTES(routes), .write_status = write_status },
	.start = start,
	.run = run,
};
