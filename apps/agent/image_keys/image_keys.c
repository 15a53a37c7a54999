/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Keeps the list of image keys, for admins and for the boot loader. */

#include <string.h>

#include <cna/update.h>

#include "api/digest.h"
#include "api/metric.h"
#include "events/events.h"
#include "image_keys/image_keys.h"
#include "image_keys/key_json.h"
#include "messages.h"
#include "refusals.h"
#include "store/store.h"

#define PATH "/v1/image-keys"

_Static_assert(sizeof(struct key_list) <= STORE_IMAGE_KEYS_MAX, "it is stored");

static struct key_list keys;
/* False while the keys are as this boot found them on the card. */
static bool has_changed;
static uint64_t ticket;

static void keep(void)
{
	keys.revision++;
	store_put(STORE_IMAGE_KEYS, &keys, key_list_size(&keys));
	has_changed = true;
	ticket = 0U;
}

/* A ticket has even a damaged store written, so take none without need. */
static bool is_stored(void)
{
	if (has_changed && (ticket == 0U)) {
		ticket = store_ticket();
	}
	return !has_changed || (store_progress(ticket) == KEEPING_DONE);
}

static enum cna_update_state update_state(void)
{
	struct cna_update_status update;

	return (cna_update_get_status(&update) == CNA_OK)
		       ? (enum cna_update_state)update.state
		       : CNA_UPDATE_OFF;
}

static void start(void)
{
	struct store_bytes part = store_get(STORE_IMAGE_KEYS);
	bool lost = store_lost(STORE_IMAGE_KEYS);

	if ((part.size == 0U) || !key_list_load(&keys, part.bytes, part.size)) {
		keys = (struct key_list){ .version = KEY_LIST_VERSION };
		lost |= part.size != 0U;
	}
	/* An earlier life's change may not be stored yet. */
	has_changed = !store_is_fresh_boot();
	/* In the list, since the store forgets a loss at the next put. */
	/* guard: image-keys-lost */
	if (lost && (update_state() != CNA_UPDATE_OFF)) {
		keys.lost = 1U;
		keep();
		events_note("lost a change to the image keys: it accepts none");
	}
}

/* Linux has not started, so it cannot have sent anything since the reset. */
static bool boot_loader_runs(void)
{
	enum cna_update_state state = update_state();

	return (state == CNA_UPDATE_STARTING) || (state == CNA_UPDATE_HOLD) ||
	       (state == CNA_UPDATE_INSTALLING);
}

static void learn_built_in(const struct cna_keys_question *question)
{
	size_t size = question->built_in_count * sizeof(keys.built_in[0]);

	if ((question->built_in_count != keys.built_in_count) ||
	    (memcmp(question->built_in, keys.built_in, size) != 0)) {
		keys.built_in_count = question->built_in_count;
		(void)memset(keys.built_in, 0, sizeof(keys.built_in));
		(void)memcpy(keys.built_in, question->built_in, size);
		keep();
	}
}

static void list_keys(struct cna_keys_answer *answer, size_t index)
{
	answer->revision = keys.revision;
	answer->added_count = keys.added_count;
	answer->revoked_count = keys.revoked_count;
	(void)memcpy(answer->revoked, keys.revoked, sizeof(answer->revoked));
	if (index / CNA_KEY_PIECES < keys.added_count) {
		const struct added_key *key =
			&keys.added[index / CNA_KEY_PIECES];
		const struct key_piece *piece =
			&key->pieces[index % CNA_KEY_PIECES];

		answer->key_name = key->name;
		answer->piece_size = piece->size;
		(void)memcpy(answer->piece, piece->bytes, piece->size);
	}
}

static void take_question(const uint8_t *message, size_t length)
{
	struct cna_keys_question question = { 0 };
	struct cna_keys_answer answer = {
		.topic = CNA_TOPIC_IMAGE_KEYS,
		.version = CNA_IMAGE_KEYS_VERSION,
		.state = (keys.lost != 0U) ? CNA_KEYS_LOST : CNA_KEYS_UNSTORED,
	};

	if (length == sizeof(question)) {
		(void)memcpy(&question, message, length);
	}
	/* guard: image-keys-asker */
	if ((question.version != CNA_IMAGE_KEYS_VERSION) ||
	    (question.built_in_count > CNA_KEYS_BUILT_IN_MAX) ||
	    (store_state() == STORE_NONE) || !boot_loader_runs()) {
		refusals_count(REFUSAL_MESSAGE_TOPIC);
		return;
	}
	learn_built_in(&question);

	answer.id = question.id;
	/* guard: image-keys-stored */
	if ((keys.lost == 0U) && is_stored()) {
		answer.state = CNA_KEYS_STORED;
		list_keys(&answer, question.index);
	}
	(void)messages_send(&answer, sizeof(answer));
}

static enum http_status check_available(struct text *reason)
{
	if (update_state() == CNA_UPDATE_OFF) {
		text_add(reason, "updates are off, so no key is checked");
		return HTTP_CONFLICT;
	}
	if (store_state() == STORE_NONE) {
		text_add(reason, "this device has no store, so only flashing "
				 "changes its image keys");
		return HTTP_CONFLICT;
	}
	if (keys.built_in_count == 0U) {
		text_add(reason, "the boot loader has not named its keys");
		return HTTP_UNAVAILABLE;
	}
	return HTTP_OK;
}

static enum http_status get_keys(struct exchange *exchange)
{
	enum http_status status = check_available(&exchange->reason);

	if (status == HTTP_OK) {
		key_json_write(&exchange->answer, &keys);
	}
	return status;
}

/* One event for each of the first list's names that the second lacks. */
static void note_missing(struct exchange *exchange, const char *verb,
			 const struct key_list *from, const struct key_list *in)
{
	struct cna_key_name names[KEYS_ACCEPTED_MAX];
	struct cna_key_name others[KEYS_ACCEPTED_MAX];
	size_t count = key_list_accepted(from, names);
	size_t other_count = key_list_accepted(in, others);

	for (size_t i = 0U; i < count; i++) {
		char hex[(2U * sizeof(names[i])) + 1U];
		struct text name = text_in(hex, sizeof(hex));

		if (!key_is_among(&names[i], others, other_count)) {
			key_name_write(&name, &names[i]);
			exchange_note(exchange, "%s image key %s", verb, hex);
		}
	}
}

static bool is_listed(const struct added_key *key)
{
	for (size_t i = 0U; i < keys.added_count; i++) {
		if (memcmp(key, &keys.added[i], sizeof(*key)) == 0) {
			return true;
		}
	}
	return false;
}

/* A key whose endorser went with old firmware may stay, but does not count. */
static bool check_endorsers(const struct key_list *wanted, struct text *reason)
{
	for (size_t i = 0U; i < wanted->added_count; i++) {
		const struct added_key *key = &wanted->added[i];

		if (!key_list_has_endorser(wanted, key) && !is_listed(key)) {
			key_name_write(reason, &key->name);
			text_add(reason, " is not endorsed by a built-in key");
			return false;
		}
	}
	return true;
}

static enum http_status put_keys(struct exchange *exchange)
{
	enum http_status status = check_available(&exchange->reason);
	struct cna_key_name accepted[KEYS_ACCEPTED_MAX];
	struct key_list wanted = keys;

	if (status != HTTP_OK) {
		return status;
	}
	if (!key_json_read(&wanted, exchange->body, &exchange->reason)) {
		return HTTP_BAD_REQUEST;
	}
	if (!check_endorsers(&wanted, &exchange->reason)) {
		return HTTP_CONFLICT;
	}
	/* A list that is lost may stay so while it is mended. */
	/* guard: image-keys-last */
	if ((key_list_accepted(&wanted, accepted) == 0U) &&
	    ((keys.lost == 0U) || (wanted.lost == 0U))) {
		text_add(&exchange->reason,
			 "that would leave no key to sign an update: "
			 "add one first");
		return HTTP_CONFLICT;
	}
	if (memcmp(&wanted, &keys, key_list_size(&wanted)) != 0) {
		note_missing(exchange, "accepted", &wanted, &keys);
		note_missing(exchange, "revoked", &keys, &wanted);
		exchange_note(exchange,
			      "set the image keys: %u added, %u revoked",
			      wanted.added_count, wanted.revoked_count);
		keys = wanted;
		keep();
	}
	exchange->awaits_store = true;
	key_json_write(&exchange->answer, &keys);
	return HTTP_OK;
}

static void write_status(struct text *out)
{
	if ((keys.built_in_count != 0U) && (update_state() != CNA_UPDATE_OFF)) {
		key_json_summarize(out, &keys);
	}
}

static void write_metrics(struct text *out)
{
	metric_gauge(out, "image_keys_lost",
		     "1 if no image is accepted until the keys are confirmed.",
		     keys.lost);
}

static const struct route routes[] = {
	{ .path = PATH,
	  .method = HTTP_GET,
	  .role = ROLE_VIEWER,
	  .handle = get_keys },
	{ .path = PATH,
	  .method = HTTP_PUT,
	  .role = ROLE_ADMIN,
	  .handle = put_keys },
};

const struct duty image_keys_duty = {
	.api = { DUTY_ROUTES(routes), .write_status = write_status,
		 .write_metrics = write_metrics },
	.start = start,
	.topic = CNA_TOPIC_IMAGE_KEYS,
	.take_message = take_question,
};
