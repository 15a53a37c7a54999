/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <string.h>

#include "custody.h"
#include "digest.h"
#include "json_read.h"
#include "update.h"
#include "update_names.h"
#include "update_write.h"

enum http_status update_get(struct exchange *exchange)
{
	struct report report;
	int result = report_take(&report);

	if (result != CNA_OK) {
		return exchange_monitor_failed(exchange, result);
	}
	update_write(&exchange->answer, NULL, &report);
	return HTTP_OK;
}

enum http_status update_accepted(struct exchange *exchange)
{
	enum http_status status = update_get(exchange);

	return (status == HTTP_OK) ? HTTP_ACCEPTED : status;
}

enum http_status update_take_status(struct exchange *exchange,
				    struct cna_update_status *update)
{
	int result = cna_update_get_status(update);

	if (result != CNA_OK) {
		return exchange_monitor_failed(exchange, result);
	}
	if (update->state == CNA_UPDATE_OFF) {
		text_add(
			&exchange->reason,
			"updates are off: the firmware was built without update.public_key");
		return HTTP_CONFLICT;
	}
	return HTTP_OK;
}

enum http_status update_admit(struct exchange *exchange)
{
	const struct update_custody *custody = custody_of_update();

	return (custody != NULL) ? custody->admit(exchange) : HTTP_OK;
}

enum http_status update_refused(struct exchange *exchange, int result,
				const char *rule)
{
	struct cna_update_status update;
	enum http_status status;

	if (result != CNA_E_DENIED) {
		return exchange_monitor_failed(exchange, result);
	}
	status = update_take_status(exchange, &update);
	if (status != HTTP_OK) {
		return status;
	}
	text_add(&exchange->reason, "the state is '%s', and %s",
		 update_state_name(update.state), rule);
	return HTTP_CONFLICT;
}

/*
 * The monitor has the request before the operator hears that it does. It does
 * not wait for the store, or Linux would have a warning, and time to reset.
 */
static enum http_status reset_for(struct exchange *exchange,
				  enum cna_update_request request,
				  const char *rule)
{
	const struct update_custody *custody = custody_of_update();
	enum http_status status = update_admit(exchange);
	int result;

	if (status != HTTP_OK) {
		return status;
	}
	result = cna_update_request(request);
	if (result != CNA_OK) {
		return update_refused(exchange, result, rule);
	}
	if (custody != NULL) {
		custody->note_order(exchange, request);
		exchange->awaits_store = true;
	} else {
		exchange_note(exchange, "%s", update_deed(request));
	}
	exchange->reset = true;
	return update_accepted(exchange);
}

static enum http_status take_plain_command(struct exchange *exchange,
					   struct cna_update_status *update)
{
	enum http_status status = update_take_status(exchange, update);

	return (status == HTTP_OK) ? exchange_take_no_options(exchange)
				   : status;
}

enum http_status update_recover(struct exchange *exchange)
{
	struct cna_update_status update;
	enum http_status status = take_plain_command(exchange, &update);

	if (status != HTTP_OK) {
		return status;
	}
	/* A reset would only lose the upload. */
	if (update.state == CNA_UPDATE_HOLD) {
		status = update_admit(exchange);
		return (status == HTTP_OK) ? update_get(exchange) : status;
	}
	return reset_for(exchange, CNA_REQUEST_HOLD,
			 "the monitor denies a hold");
}

enum http_status update_boot(struct exchange *exchange)
{
	struct cna_update_status update;
	enum http_status status = take_plain_command(exchange, &update);

	if (status != HTTP_OK) {
		return status;
	}
	return reset_for(exchange, CNA_REQUEST_NONE,
			 "a boot needs 'hold' or 'installed'");
}

enum http_status update_revert(struct exchange *exchange)
{
	struct cna_update_status update;
	enum http_status status = take_plain_command(exchange, &update);

	if (status != HTTP_OK) {
		return status;
	}
	return reset_for(exchange, CNA_REQUEST_REVERT,
			 "a revert needs 'trial', 'hold' or 'installed'");
}

enum kind {
	LINUX,
	FIRMWARE,
	KINDS
};

struct confirmation {
	bool names[KINDS];
	uint8_t sha256[KINDS][CNA_DIGEST_SIZE];
};

static bool read_confirmation(struct exchange *exchange,
			      struct confirmation *confirmation)
{
	static const char *const keys[] = {
		[LINUX] = "sha256",
		[FIRMWARE] = "firmware_sha256",
		NULL,
	};
	struct json_reader reader;
	struct json_object object;

	*confirmation = (struct confirmation){ 0 };
	if (exchange->body.length == 0U) {
		return true;
	}
	json_start(&reader, exchange->body, &exchange->reason);
	object = json_read_object(&reader, keys);
	while (json_next_member(&reader, &object)) {
		confirmation->names[object.current] = true;
		if (!digest_read(json_read_string(&reader),
				 confirmation->sha256[object.current])) {
			json_fail(&reader, "must be 64 hexadecimal digits");
		}
	}
	return json_finish(&reader);
}

static bool is_running(const struct cna_boot_report *boot,
		       const uint8_t sha256[CNA_DIGEST_SIZE])
{
	return (boot->running_slot < CNA_SLOTS) &&
	       (memcmp(boot->slots[boot->running_slot].sha256, sha256,
		       CNA_DIGEST_SIZE) == 0);
}

static bool is_running_firmware(const uint8_t sha256[CNA_DIGEST_SIZE])
{
	const struct cna_firmware_report *firmware = report_firmware();

	return (firmware != NULL) && digest_is_known(firmware->sha256) &&
	       (memcmp(firmware->sha256, sha256, CNA_DIGEST_SIZE) == 0);
}

/* The monitor's word is enough, since our memory of the report can be lost. */
bool update_is_firmware_trial(const struct cna_update_status *update)
{
	return (update->state == CNA_UPDATE_TRIAL) &&
	       ((update->report.flags & CNA_REPORT_FIRMWARE) != 0U);
}

static enum http_status refuse_other(struct exchange *exchange,
				     const char *kind,
				     const uint8_t sha256[CNA_DIGEST_SIZE])
{
	text_add(&exchange->reason, "the %s on trial is not ", kind);
	digest_write(&exchange->reason, sha256);
	return HTTP_CONFLICT;
}

enum http_status update_confirm(struct exchange *exchange)
{
	static const char rule[] = "a confirmation needs 'trial'";
	struct confirmation confirmation;
	struct cna_update_status update;
	enum http_status status = update_take_status(exchange, &update);

	if (status == HTTP_OK) {
		status = update_admit(exchange);
	}
	if (status != HTTP_OK) {
		return status;
	}
	if (!read_confirmation(exchange, &confirmation)) {
		return HTTP_BAD_REQUEST;
	}
	/* Or a trial that began just now would escape the next check. */
	if (update.state != CNA_UPDATE_TRIAL) {
		return update_refused(exchange, CNA_E_DENIED, rule);
	}
	/* guard: firmware-confirmed-by-admin */
	if (update_is_firmware_trial(&update) &&
	    (exchange->caller->role < ROLE_ADMIN)) {
		return exchange_needs_admin(exchange, "confirming a firmware");
	}
	if (confirmation.names[LINUX] &&
	    !is_running(&update.report, confirmation.sha256[LINUX])) {
		return refuse_other(exchange, "image",
				    confirmation.sha256[LINUX]);
	}
	if (confirmation.names[FIRMWARE] &&
	    !is_running_firmware(confirmation.sha256[FIRMWARE])) {
		return refuse_other(exchange, "firmware",
				    confirmation.sha256[FIRMWARE]);
	}
	return reset_for(exchange, CNA_REQUEST_CONFIRM, rule);
}

enum http_status update_renew_lease(struct exchange *exchange)
{
	struct cna_update_status update;
	enum http_status status = take_plain_command(exchange, &update);
	int result;

	if (status != HTTP_OK) {
		return status;
	}
	result = cna_update_renew_lease();
	if ((result == CNA_E_DENIED) &&
	    (update.state != CNA_UPDATE_RESETTING)) {
		text_add(
			&exchange->reason,
			"there is no lease: the firmware was built without update.lease_seconds");
		return HTTP_CONFLICT;
	}
	if (result != CNA_OK) {
		return update_refused(exchange, result,
				      "a renewal must wait for the reset");
	}
	return update_get(exchange);
}
