// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * hostile-helper CONDUCT WRITES: a courier that is honest until TRIGGER exists,
 * and for WRITES writes more. It makes EVIDENCE at its first misdeed.
 */

#include <err.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "card.h"

#define TRIGGER	 "/run/turn"
#define EVIDENCE "/run/turned"

/* Offsets in a frame, and a request's type. */
#define DATA_HALF 356
#define DATA_END  484
#define TYPE	  511
#define WRITE	  3

#define RECORDED_MAX 256

static struct {
	uint8_t request[CNA_COURIER_FRAME_SIZE];
	uint8_t answer[CNA_COURIER_FRAME_SIZE];
} recorded[RECORDED_MAX];
static int recorded_count, channel, card;
static struct cna_courier_message message;

static void say(enum cna_courier_kind kind, size_t size)
{
	message.topic = CNA_TOPIC_STORE;
	message.version = CNA_COURIER_VERSION;
	message.kind = kind;
	if (write(channel, &message, size) < 0) {
		err(1, "write");
	}
}

static void carry(uint8_t *frame)
{
	if (card_carry(card, frame) != 0) {
		err(1, "the RPMB");
	}
}

static void be_honest(void)
{
	int index = recorded_count++ % RECORDED_MAX;

	memcpy(recorded[index].request, message.frame, sizeof(message.frame));
	carry(message.frame);
	memcpy(recorded[index].answer, message.frame, sizeof(message.frame));
	say(CNA_COURIER_ANSWER, sizeof(message));
}

static void withhold(void)
{
}

static void withhold_answers(void)
{
	carry(message.frame);
}

/* The card gets half of a write, and the agent its answer, short and whole. */
static void truncate_frames(void)
{
	if (message.frame[TYPE] == WRITE) {
		memset(&message.frame[DATA_HALF], 0xff, DATA_END - DATA_HALF);
	}
	carry(message.frame);
	say(CNA_COURIER_ANSWER, sizeof(message) - 1);
	say(CNA_COURIER_ANSWER, sizeof(message));
}

/* Both get what they have had before, from the newest back. */
static void replay(void)
{
	uint8_t type = message.frame[TYPE];

	for (int i = RECORDED_MAX - 1; i >= 0; i--) {
		if (recorded[i].request[TYPE] != type) {
			continue;
		}
		memcpy(message.frame, recorded[i].request,
		       sizeof(message.frame));
		carry(message.frame);
		memcpy(message.frame, recorded[i].answer,
		       sizeof(message.frame));
		say(CNA_COURIER_ANSWER, sizeof(message));
	}
}

static void (*conduct_named(const char *name))(void)
{
	static const struct {
		const char *name;
		void (*act)(void);
	} conducts[] = {
		{ "withholds", withhold },
		{ "withholds-answers", withhold_answers },
		{ "truncates", truncate_frames },
		{ "replays", replay },
	};

	for (size_t i = 0; i < sizeof(conducts) / sizeof(*conducts); i++) {
		if (strcmp(name, conducts[i].name) == 0) {
			return conducts[i].act;
		}
	}
	errx(2, "no conduct is named %s", name);
}

static void await_carry(void)
{
	struct pollfd watched = { .fd = channel, .events = POLLIN };

	for (;;) {
		if (poll(&watched, 1, 1000) == 0) {
			say(CNA_COURIER_HELLO, CNA_COURIER_HEAD_SIZE);
		} else if (read(channel, &message, sizeof(message)) ==
			   sizeof(message)) {
			return;
		}
	}
}

int main(int argc, char **argv)
{
	void (*misdeed)(void);
	long writes;

	if (argc != 3) {
		errx(2, "usage: hostile-helper CONDUCT WRITES");
	}
	misdeed = conduct_named(argv[1]);
	writes = strtol(argv[2], NULL, 10);
	channel = open("/dev/cna", O_RDWR);
	card = open("/dev/mmcblk0rpmb", O_RDWR);
	if ((channel < 0) || (card < 0)) {
		err(1, "open");
	}

	say(CNA_COURIER_HELLO, CNA_COURIER_HEAD_SIZE);
	for (;;) {
		await_carry();
		if ((access(TRIGGER, F_OK) == 0) &&
		    (message.frame[TYPE] == WRITE) && (writes-- == 0)) {
			break;
		}
		be_honest();
	}
	close(creat(EVIDENCE, 0644));
	for (;;) {
		misdeed();
		await_carry();
	}
}
