// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * cna-store: carry the frames of the agent's store between /dev/cna and the
 * eMMC's RPMB. It holds no key, and the agent believes only the card. The
 * protocol is in CNA's docs/reference/store.md.
 */

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cna/smc.h>

#include "card.h"

#define CHANNEL	  "/dev/cna"
#define ANY_RPMB  "/dev/mmcblk*rpmb"
#define BAD_USAGE 2

#define SILENCE_MS	   1000
#define SILENCES_TO_REPORT 10

static const char usage[] =
	"usage: cna-store [RPMB]\n"
	"Carries the writes of CNA's store to the eMMC, until it is stopped.\n"
	"RPMB is needed only if several cards match " ANY_RPMB ".\n";

static int channel, card;
static sig_atomic_t volatile stopping;

static void stop(int signal_number)
{
	stopping = signal_number;
}

static void open_channel(void)
{
	channel = open(CHANNEL, O_RDWR | O_NONBLOCK);
	if (channel < 0 && errno == ENOENT)
		errx(EXIT_FAILURE, "there is no " CHANNEL ": load cna.ko");
	if (channel < 0)
		err(EXIT_FAILURE, CHANNEL);
}

static void open_card(const char *path)
{
	struct stat status;

	card = open(path, O_RDWR);
	if (card < 0 || fstat(card, &status))
		err(EXIT_FAILURE, "%s", path);
	/* On the user area, a frame would overwrite the first sector. */
	if (!S_ISCHR(status.st_mode))
		errx(EXIT_FAILURE, "%s is not an RPMB's character device",
		     path);
}

static void open_only_card(void)
{
	glob_t found;

	if (glob(ANY_RPMB, 0, NULL, &found))
		errx(EXIT_FAILURE,
		     "there is no " ANY_RPMB ": load the eMMC's driver");
	if (found.gl_pathc > 1)
		errx(EXIT_FAILURE,
		     "several cards match " ANY_RPMB ": name the boot card's");
	open_card(found.gl_pathv[0]);
	globfree(&found);
}

/* False after a silence, or a signal. */
static bool wait_for(short event)
{
	struct pollfd watched = { .fd = channel, .events = event };
	int ready = poll(&watched, 1, SILENCE_MS);

	if (ready < 0 && errno != EINTR)
		err(EXIT_FAILURE, "poll");

	return ready > 0;
}

/* If it is lost, the silence that follows starts the exchange again. */
static void say(struct cna_courier_message *message, enum cna_courier_kind kind)
{
	size_t size = kind == CNA_COURIER_ANSWER ? sizeof(*message)
						 : CNA_COURIER_HEAD_SIZE;

	message->topic = CNA_TOPIC_STORE;
	message->version = CNA_COURIER_VERSION;
	message->kind = (uint8_t)kind;
	while (write(channel, message, size) < 0) {
		if (errno == EBUSY)
			errx(EXIT_FAILURE, "another courier has " CHANNEL);
		if (errno != EAGAIN)
			err(EXIT_FAILURE, CHANNEL);
		if (!wait_for(POLLOUT) || stopping)
			return;
	}
}

static void greet(enum cna_courier_kind kind)
{
	struct cna_courier_message message = { 0 };

	say(&message, kind);
}

static void carry(struct cna_courier_message *message)
{
	static bool was_failing;
	bool failing = card_carry(card, message->frame);

	if (failing && !was_failing)
		warn("the RPMB does not answer");
	else if (!failing && was_failing)
		warnx("the RPMB answers again");
	was_failing = failing;
	say(message, failing ? CNA_COURIER_FAILED : CNA_COURIER_ANSWER);
}

static void take_message(void)
{
	union {
		struct cna_courier_message message;
		char room[CNA_MESSAGE_MAX];
	} in;
	ssize_t size = read(channel, &in, sizeof(in));

	/* The agent repeats what was dropped, at the next HELLO. */
	if (size < 0 && errno != ENOBUFS && errno != EAGAIN)
		err(EXIT_FAILURE, CHANNEL);
	if (size < (ssize_t)CNA_COURIER_HEAD_SIZE)
		return;

	if (in.message.version != CNA_COURIER_VERSION)
		errx(EXIT_FAILURE, "the agent speaks version %u, not %u",
		     in.message.version, CNA_COURIER_VERSION);
	if (in.message.kind == CNA_COURIER_HELLO)
		errx(EXIT_FAILURE, "the trusted service only echoes: no store");
	if (in.message.kind == CNA_COURIER_CARRY && size == sizeof(in.message))
		carry(&in.message);
}

static void serve(void)
{
	unsigned int silences = 0;

	greet(CNA_COURIER_HELLO);
	while (!stopping) {
		if (wait_for(POLLIN)) {
			if (silences >= SILENCES_TO_REPORT)
				warnx("the agent answers");
			silences = 0;
			take_message();
		} else if (!stopping) {
			if (++silences == SILENCES_TO_REPORT)
				warnx("the agent is silent: is agent.store on?");
			/* An agent that has restarted knows of no courier. */
			greet(CNA_COURIER_HELLO);
		}
	}
	stopping = 0;
	greet(CNA_COURIER_BYE);
}

int main(int argc, char **argv)
{
	struct sigaction action = { .sa_handler = stop };

	if (argc == 2 && !strcmp(argv[1], "--help"))
		return fputs(usage, stdout) < 0;
	if (argc > 2 || (argc == 2 && argv[1][0] == '-')) {
		fputs(usage, stderr);
		return BAD_USAGE;
	}

	if (argc == 2)
		open_card(argv[1]);
	else
		open_only_card();
	open_channel();
	sigaction(SIGTERM, &action, NULL);
	sigaction(SIGINT, &action, NULL);
	serve();

	return EXIT_SUCCESS;
}
