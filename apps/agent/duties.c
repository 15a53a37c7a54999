/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "claim/claim.h"
#include "clock/clock.h"
#include "duties.h"
#include "enrolment/enrolment.h"
#include "events/events.h"
#include "firmware/firmware.h"
#include "image_keys/image_keys.h"
#include "messages.h"
#include "policy/policy.h"
#include "store/store.h"
#include "store/store_write.h"
#include "trust/trust.h"

/*
 * Each may use those before it, from its start on. The policy must see what the
 * store has lost before the later ones put it anew.
 */
static const struct duty *const duties[] = {
	&store_duty,	  &clock_duty,	  &events_duty,
	&policy_duty,	  &trust_duty,	  &enrolment_duty,
	&image_keys_duty, &firmware_duty, &claim_duty,
};

/* How many of them are at work: none, the store, or all. */
static size_t working;

static bool has_store(void)
{
	return store_state() != STORE_NONE;
}

void duties_init(void)
{
	static const struct keeper keeper = {
		.note = events_note_change,
		.has_store = has_store,
		.write_unstored = store_write_unstored,
		.ticket = store_ticket,
		.progress = store_progress,
	};
	static const struct api_part *parts[COUNT_OF(duties) + 1U];

	for (size_t i = 0U; i < COUNT_OF(duties); i++) {
		parts[i] = &duties[i]->api;
		if (duties[i]->init != NULL) {
			duties[i]->init();
		}
	}
	parts_init(parts);
	keeper_init(&keeper);
}

void duties_open_store(const struct cna_secrets *secrets)
{
	store_open(secrets);
	working = 1U;
}

bool duties_start(void)
{
	if ((working != 1U) || (store_state() == STORE_LOADING)) {
		return false;
	}
	for (; working < COUNT_OF(duties); working++) {
		if (duties[working]->start != NULL) {
			duties[working]->start();
		}
	}
	store_serve();
	return true;
}

static bool take_message(const uint8_t *message, size_t length)
{
	for (size_t i = 0U; i < COUNT_OF(duties); i++) {
		if ((i >= working) &&
		    /* guard: first-report-heard */
		    !duties[i]->listens_early) {
			continue;
		}
		if ((duties[i]->take_message != NULL) &&
		    (duties[i]->topic == message[0])) {
			duties[i]->take_message(message, length);
			return true;
		}
	}
	return false;
}

uint64_t duties_run(uint64_t now_us)
{
	uint64_t next_us = CNA_RUN_WHEN_NEEDED;

	messages_run(take_message);
	/* The store comes last, and so sees what the others put just now. */
	for (size_t i = working; i > 0U; i--) {
		const struct duty *duty = duties[i - 1U];
		uint64_t due_us =
			(duty->run != NULL) ? duty->run(now_us) : next_us;

		next_us = (due_us < next_us) ? due_us : next_us;
	}
	return next_us;
}
