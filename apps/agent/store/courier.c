/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <string.h>

#include <cna/courier.h>
#include <cna/lasting.h>

#include "contents.h"
#include "courier.h"
#include "messages.h"
#include "work.h"

/* It says HELLO after each second of silence. */
#define HEARD_FOR_US  3000000U
/* A HELLO so soon after a CARRY has crossed it. */
#define CROSSING_US   500000U
/* A message starts no run, so look for an answer often, then ever less so. */
#define FIRST_LOOK_US 100U
#define HURRY_US      40000U

/* Or a change just after a restart would not wait to be stored. */
static CNA_LASTING uint64_t heard_us; /* 0: there is no courier */

static struct {
	struct rpmb_access access;
	uint32_t id;
	uint64_t sent_us;
	bool is_out; /* the access, with the courier */
	bool owes_idle;
} courier;

bool courier_is_heard(uint64_t now_us)
{
	/* A fault may have spoiled it. A run is older than its message. */
	if (heard_us > cna_now_us()) {
		heard_us = 0U;
	}
	return (heard_us != 0U) && (now_us < heard_us + HEARD_FOR_US);
}

static void give_up(enum tally why)
{
	if (courier.is_out) {
		courier.is_out = false;
		work_failed(&courier.access, why);
	}
}

static void take_answer(const struct cna_courier_message *message)
{
	enum rpmb_verdict verdict;

	if (!courier.is_out || (message->id != courier.id)) {
		tally_count(TALLY_UNASKED);
		return;
	}
	if (message->kind == CNA_COURIER_FAILED) {
		give_up(TALLY_FAILED);
		return;
	}
	verdict = rpmb_judge(&courier.access, message->frame);
	if (verdict != RPMB_DONE) {
		give_up((verdict == RPMB_REFUSED) ? TALLY_REFUSED
						  : TALLY_UNTRUE);
		return;
	}
	courier.is_out = false;
	work_done(&courier.access);
}

static bool read_message(const uint8_t *bytes, size_t length,
			 struct cna_courier_message *message)
{
	/* guard: store-message-length */
	if ((length != CNA_COURIER_HEAD_SIZE) && (length != sizeof(*message))) {
		return false;
	}
	(void)memcpy(message, bytes, length);
	return (message->version == CNA_COURIER_VERSION) &&
	       (message->kind <= CNA_COURIER_BYE) &&
	       ((message->kind == CNA_COURIER_ANSWER) ==
		(length == sizeof(*message)));
}

void courier_take_message(const uint8_t *bytes, size_t length)
{
	struct cna_courier_message message;
	uint64_t now_us = cna_now_us();

	if (!read_message(bytes, length, &message)) {
		tally_count(TALLY_MALFORMED);
	} else if (message.kind == CNA_COURIER_HELLO) {
		heard_us = now_us;
		courier.owes_idle = true;
		if (now_us - courier.sent_us >= CROSSING_US) {
			give_up(TALLY_UNANSWERED);
		}
	} else if (message.kind == CNA_COURIER_BYE) {
		/* The first in each boot is U-Boot's. */
		contents_learn(FACT_LOADER_LEFT);
		heard_us = 0U;
		give_up(TALLY_UNANSWERED);
	} else {
		heard_us = (heard_us != 0U) ? now_us : 0U;
		take_answer(&message);
	}
}

static bool say(struct cna_courier_message *message, enum cna_courier_kind kind)
{
	message->topic = CNA_TOPIC_STORE;
	message->version = CNA_COURIER_VERSION;
	message->kind = kind;
	return messages_send(message, (kind == CNA_COURIER_CARRY)
					      ? sizeof(*message)
					      : CNA_COURIER_HEAD_SIZE);
}

static void speak(uint64_t now_us)
{
	struct cna_courier_message message = { 0 };

	if (work_next(&courier.access, now_us)) {
		rpmb_ask(&courier.access, message.frame);
		/* The time, so that an earlier life's answer does not fit. */
		courier.id = (uint32_t)now_us;
		message.id = courier.id;
		courier.sent_us = now_us;
		courier.is_out = true;
		courier.owes_idle = true;
		if (!say(&message, CNA_COURIER_CARRY)) {
			give_up(TALLY_UNANSWERED);
		}
	} else if (courier.owes_idle &&
		   /* guard: store-idle-after-start */
		   work_allows_commits()) {
		courier.owes_idle = !say(&message, CNA_COURIER_IDLE);
	}
}

uint64_t courier_run(uint64_t now_us)
{
	uint64_t waited_us;

	if (!courier.is_out && courier_is_heard(now_us)) {
		speak(now_us);
	}
	if (work_has_news()) {
		return CNA_RUN_SOON;
	}
	waited_us = now_us - courier.sent_us;
	/* guard: store-hurry-ends */
	if (!courier.is_out || (waited_us >= HURRY_US)) {
		return CNA_RUN_WHEN_NEEDED;
	}
	return now_us + FIRST_LOOK_US + (waited_us / 4U);
}
