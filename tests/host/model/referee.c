/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <zlib.h>

#include "board.h"
#include "nic.h"
#include "referee.h"
#include "require.h"

/* G1's 256 frames, less 64 for the NIC's FIFO, which the model lacks. */
#ifndef G1_BOUND
#define G1_BOUND 192U
#define G3_BOUND 256U
#endif

#define SERIALS 65536U

static struct entry {
	enum role role;
	size_t length;
	unsigned long crc;
	unsigned int trusted_before; /* frames that the NIC stored earlier */
	bool linux_has_it;
} entries[SERIALS];

/* Serial numbers, in the order in which the NIC stored them. */
static uint16_t stored[SERIALS];
static uint16_t stored_trusted[SERIALS];

static struct tally {
	bool dismissed;
	bool has_firewall;
	unsigned int serial;
	unsigned int last_sent[FROM_SERVICE + 1];
	unsigned int accepted[FROM_SERVICE + 1];
	unsigned int sent[FROM_SERVICE + 1];
	unsigned int stored;
	unsigned int stored_trusted;
	unsigned int stored_linux;
	unsigned int service_received;
	unsigned int linux_received;
	uint64_t bytes[FOR_SERVICE + 1]; /* that came out, by role */
	unsigned int overtook;	   /* the trusted frame that is next in line */
	uint64_t moved_before_run; /* by Linux */
} tally;

void referee_reset(void)
{
	tally = (struct tally){ 0 };
}

void referee_dismiss(void)
{
	tally.dismissed = true;
}

void referee_allow_for_firewall(void)
{
	tally.has_firewall = true;
}

static unsigned long crc_of(const struct frame *frame)
{
	return crc32(0, frame->bytes, (unsigned int)frame->length);
}

void referee_stamp(struct frame *frame, enum role role)
{
	REQUIRE(++tally.serial < SERIALS, "the test has too many frames");
	frame_put(frame, frame->length - 2, 2, tally.serial);
	entries[tally.serial] = (struct entry){ .role = role,
						.length = frame->length,
						.crc = crc_of(frame) };
}

bool arrive(struct frame frame, enum role role)
{
	referee_stamp(&frame, role);
	return nic_receive(&frame);
}

static unsigned int identify(const struct frame *frame)
{
	unsigned int serial =
		(unsigned int)frame_get(frame, frame->length - 2, 2);

	REQUIRE(serial != 0 && serial <= tally.serial &&
			entries[serial].length == frame->length &&
			entries[serial].crc == crc_of(frame),
		"a frame of %zu bytes is corrupt", frame->length);
	return serial;
}

void referee_transmitted(unsigned int ring, const struct frame *frame)
{
	unsigned int serial;
	enum role role;

	if (tally.dismissed) {
		return;
	}
	serial = identify(frame);
	role = entries[serial].role;
	REQUIRE(role != FORBIDDEN, "G4: a forbidden frame left");
	REQUIRE(role <= FROM_SERVICE &&
			(role == FROM_SERVICE) == (ring == TRUSTED_RING),
		"frame %u left on ring %u", serial, ring);
	REQUIRE(serial > tally.last_sent[role], "frame %u left twice, or late",
		serial);
	tally.last_sent[role] = serial;
	tally.sent[role]++;
	tally.bytes[role] += frame->length;

	if (role == FROM_SERVICE) {
		tally.overtook = 0;
	} else if (tally.accepted[FROM_SERVICE] > tally.sent[FROM_SERVICE]) {
		REQUIRE(++tally.overtook <= G1_BOUND,
			"G1: %u frames overtook a trusted one", tally.overtook);
	}
}

static bool is_for(enum role role, enum role world)
{
	return role == world || role == FOR_BOTH;
}

void referee_stored(const struct frame *frame)
{
	unsigned int serial;

	if (tally.dismissed) {
		return;
	}
	serial = identify(frame);
	stored[tally.stored++] = (uint16_t)serial;
	if (is_for(entries[serial].role, FOR_SERVICE)) {
		stored_trusted[tally.stored_trusted++] = (uint16_t)serial;
	}
	entries[serial].trusted_before = tally.stored_trusted;
	tally.stored_linux += is_for(entries[serial].role, FOR_LINUX);
}

void referee_ring_abandoned(void)
{
	if (!tally.dismissed) {
		enum role role = entries[stored[--tally.stored]].role;

		tally.stored_trusted -= is_for(role, FOR_SERVICE);
		tally.stored_linux -= is_for(role, FOR_LINUX);
	}
}

static uint64_t moved_by_linux(void)
{
	return counter(CNA_COUNT_LINUX_TX) + counter(CNA_COUNT_LINUX_RX);
}

/* The referee does not follow a recovery, so this lasts. */
static bool g3_may_be_waived(void)
{
	return board.setup.pass_on_failure &&
	       counter(CNA_COUNT_SERVICE_RESTARTS) >= 3;
}

static uint64_t check_cpu_share(void)
{
	uint64_t moved = moved_by_linux();

	REQUIRE(moved - tally.moved_before_run <= G3_BOUND ||
			g3_may_be_waived(),
		"G3: Linux moved %u frames between two runs",
		(unsigned int)(moved - tally.moved_before_run));
	return moved;
}

void referee_check_cpu_share(void)
{
	if (!tally.dismissed) {
		(void)check_cpu_share();
	}
}

void referee_service_runs(void)
{
	tally.moved_before_run = check_cpu_share();
}

void referee_service_sent(void)
{
	tally.accepted[FROM_SERVICE]++;
}

static uint64_t left_the_queue(void)
{
	return tally.service_received + counter(CNA_COUNT_SERVICE_DROPPED);
}

void referee_service_received(const struct frame *frame)
{
	unsigned int serial = identify(frame);
	uint64_t next = left_the_queue();

	REQUIRE(next < tally.stored_trusted && stored_trusted[next] == serial,
		"G2: frame %u is not the next trusted one", serial);
	tally.service_received++;
	tally.bytes[FOR_SERVICE] += frame->length;
}

bool referee_queue_is_full(void)
{
	return counter(CNA_COUNT_TRUSTED_RX) - left_the_queue() >= QUEUE_SLOTS;
}

void referee_linux_sent(enum role role)
{
	tally.accepted[role]++;
}

void referee_linux_received(const struct frame *frame, unsigned int *previous)
{
	unsigned int serial = identify(frame);
	struct entry *entry = &entries[serial];

	REQUIRE(is_for(entry->role, FOR_LINUX), "G2: frame %u is not Linux's",
		serial);
	REQUIRE(serial > *previous && !entry->linux_has_it,
		"Linux got frame %u twice, or late", serial);
	REQUIRE(counter(CNA_COUNT_TRUSTED_RX) >= entry->trusted_before,
		"G2: frame %u overtook a trusted one", serial);
	*previous = serial;
	entry->linux_has_it = true;
	tally.linux_received++;
	tally.bytes[FOR_LINUX] += frame->length;
}

static unsigned int of_linux(const unsigned int *counts)
{
	return counts[FROM_LINUX] + counts[FROM_OTHER_CORE];
}

static uint64_t stopped_going_out(void)
{
	return !tally.has_firewall ? 0
				   : counter(CNA_COUNT_TX_QUARANTINED) +
					     counter(CNA_COUNT_TX_FIREWALLED) +
					     counter(CNA_COUNT_TX_UNJUDGED);
}

static uint64_t stopped_coming_in(void)
{
	return !tally.has_firewall ? 0
				   : counter(CNA_COUNT_RX_QUARANTINED) +
					     counter(CNA_COUNT_RX_FIREWALLED) +
					     counter(CNA_COUNT_RX_UNJUDGED);
}

static const char *missing_frame(void)
{
	if (tally.sent[FROM_SERVICE] != tally.accepted[FROM_SERVICE]) {
		return "G6: a trusted frame never left";
	}
	if (left_the_queue() != tally.stored_trusted) {
		return "G6: a trusted frame never reached the service";
	}
	if (of_linux(tally.sent) + stopped_going_out() !=
	    of_linux(tally.accepted)) {
		return "a frame of Linux's never left";
	}
	if (tally.linux_received + counter(CNA_COUNT_RX_UNREAD) +
		    counter(CNA_COUNT_RX_SHED) + stopped_coming_in() !=
	    tally.stored_linux) {
		return "Linux is stranded with a frame to receive";
	}
	return NULL;
}

bool referee_all_delivered(void)
{
	return missing_frame() == NULL;
}

void referee_check_all_delivered(void)
{
	uint64_t dropped = counter(CNA_COUNT_TX_MALFORMED) +
			   counter(CNA_COUNT_TX_IDENTITY) +
			   counter(CNA_COUNT_TX_PEER) +
			   counter(CNA_COUNT_TX_NOT_OWN) +
			   counter(CNA_COUNT_TX_LINK_CONTROL);

	REQUIRE(referee_all_delivered(), "%s", missing_frame());
	REQUIRE(counter(CNA_COUNT_LINUX_TX) == of_linux(tally.sent) &&
			counter(CNA_COUNT_LINUX_RX) == tally.linux_received &&
			counter(CNA_COUNT_TRUSTED_TX) ==
				tally.sent[FROM_SERVICE] &&
			counter(CNA_COUNT_TRUSTED_RX) ==
				tally.service_received &&
			dropped == tally.accepted[FORBIDDEN],
		"a counter is wrong");
	REQUIRE(counter(CNA_COUNT_LINUX_TX_BYTES) ==
				tally.bytes[FROM_LINUX] +
					tally.bytes[FROM_OTHER_CORE] &&
			counter(CNA_COUNT_LINUX_RX_BYTES) ==
				tally.bytes[FOR_LINUX] &&
			counter(CNA_COUNT_TRUSTED_TX_BYTES) ==
				tally.bytes[FROM_SERVICE] &&
			counter(CNA_COUNT_TRUSTED_RX_BYTES) ==
				tally.bytes[FOR_SERVICE],
		"a count of bytes is wrong");
}
