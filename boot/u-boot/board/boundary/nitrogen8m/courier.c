// SPDX-License-Identifier: GPL-2.0+
/*
 * The protocol is in CNA's docs/reference/store.md. To give up is safe: the
 * monitor keeps Linux in quarantine until the agent has read its store.
 */

#include <stdio.h>
#include <time.h>
#include <asm/system.h>
#include <linux/string.h>

#include "channel.h"
#include "courier.h"
#include "monitor.h"
#include "rpmb.h"

#include <cna/courier.h>

#define SILENCE_MS 1000
/* A boot waits so long for the next frame that the card takes, and for all. */
#define STALL_MS   10000
#define TOTAL_MS   60000

enum step {
	STEP_NOTHING,
	STEP_CARRIED,
	STEP_IDLE,
};

static bool is_on_duty, has_given_up;
static ulong heard_at;

static void say(struct cna_courier_message *message, enum cna_courier_kind kind)
{
	message->topic = CNA_TOPIC_STORE;
	message->version = CNA_COURIER_VERSION;
	message->kind = kind;
	/* If it is lost, the silence that follows starts the exchange again. */
	channel_send(message,
		     kind == CNA_COURIER_ANSWER ? sizeof(*message)
						: CNA_COURIER_HEAD_SIZE,
		     SILENCE_MS);
	heard_at = get_timer(0);
}

static void greet(enum cna_courier_kind kind)
{
	say(&(struct cna_courier_message){}, kind);
}

static enum step step(void)
{
	union {
		struct cna_courier_message message;
		u8 bytes[CNA_MESSAGE_MAX];
	} in;
	size_t length = channel_take(CNA_TOPIC_STORE, &in, 0);
	bool carried;

	if (length < CNA_COURIER_HEAD_SIZE ||
	    in.message.version != CNA_COURIER_VERSION) {
		if (get_timer(heard_at) >= SILENCE_MS)
			greet(CNA_COURIER_HELLO);
		return STEP_NOTHING;
	}
	if (in.message.kind == CNA_COURIER_IDLE) {
		heard_at = get_timer(0);
		return STEP_IDLE;
	}
	if (in.message.kind != CNA_COURIER_CARRY ||
	    length != sizeof(in.message))
		return STEP_NOTHING;

	carried = rpmb_carry(in.message.frame);
	say(&in.message, carried ? CNA_COURIER_ANSWER : CNA_COURIER_FAILED);

	return carried ? STEP_CARRIED : STEP_NOTHING;
}

static void carry_until_idle(void)
{
	ulong start = get_timer(0), moved_at = start;
	enum step done;

	greet(CNA_COURIER_HELLO);
	while ((done = step()) != STEP_IDLE) {
		if (done == STEP_CARRIED)
			moved_at = get_timer(0);
		if (get_timer(moved_at) >= STALL_MS ||
		    get_timer(start) >= TOTAL_MS) {
			printf("CNA: the agent has not finished with its store\n");
			has_given_up = true;
			return;
		}
		/* The monitor's tick ends this, and runs the agent. */
		wfi();
	}
}

void courier_start(void)
{
	is_on_duty = monitor_has_closed(CNA_CLOSED_STORE);
	if (is_on_duty)
		carry_until_idle();
}

void courier_wait(void)
{
	if (is_on_duty)
		step();
	wfi();
}

void courier_catch_up(void)
{
	if (!is_on_duty || has_given_up)
		return;
	/* What waits already says nothing of now. */
	step();
	carry_until_idle();
}

void courier_stop(void)
{
	if (is_on_duty)
		greet(CNA_COURIER_BYE);
	is_on_duty = false;
}
