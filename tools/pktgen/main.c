/* SPDX-License-Identifier: BSD-3-Clause */

/* A UDP traffic generator for host and board. See docs/reference/pktgen.md. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fail.h"
#include "modes.h"
#include "run.h"

#define BOUNDS (OPTION_COUNT | OPTION_DURATION)

static const char usage[] =
	"Usage: pktgen MODE OPTION...\n"
	"\n"
	"  send    --to ADDR    send numbered datagrams\n"
	"  receive --bind ADDR  count them, with loss and reordering\n"
	"  echo    --bind ADDR  send each datagram back\n"
	"  rtt     --to ADDR    time round trips to an echo, one at a time\n"
	"  source  --to ADDR    start the trusted source, and receive it\n"
	"  sink    --to ADDR    read and clear the trusted sink's counts\n"
	"\n"
	"ADDR is an IPv4 address and a UDP port, as in 192.0.2.1:5000.\n"
	"Every mode but sink needs --count or --duration.\n"
	"\n"
	"  --count N           stop after N datagrams\n"
	"  --duration SECONDS  stop after so long\n"
	"  --size BYTES        of UDP payload (1472)\n"
	"  --rate PPS          datagrams a second (as many as possible)\n"
	"  --mbps MBPS         the same, in Mbit/s of UDP payload\n"
	"  --batch N           datagrams in one system call (32)\n"
	"  --bind ADDR         the local address; port 0 picks a free one\n"
	"  --idle SECONDS      stop at so long a silence, once traffic began\n"
	"  --timeout SECONDS   how long to wait for an answer (1)\n"
	"  --json              print one JSON object\n";

static const struct mode modes[] = {
	{ "send", mode_send, OPTION_TO,
	  BOUNDS | OPTION_BIND | OPTION_SIZE | OPTION_RATE | OPTION_MBPS |
		  OPTION_BATCH },
	{ "receive", mode_receive, OPTION_BIND,
	  BOUNDS | OPTION_BATCH | OPTION_IDLE },
	{ "echo", mode_echo, OPTION_BIND, BOUNDS | OPTION_BATCH | OPTION_IDLE },
	{ "rtt", mode_rtt, OPTION_TO,
	  BOUNDS | OPTION_BIND | OPTION_SIZE | OPTION_RATE | OPTION_TIMEOUT },
	{ "source", mode_source, OPTION_TO,
	  BOUNDS | OPTION_BIND | OPTION_SIZE | OPTION_RATE | OPTION_MBPS |
		  OPTION_BATCH | OPTION_TIMEOUT },
	{ "sink", mode_sink, OPTION_TO, OPTION_BIND | OPTION_TIMEOUT },
};

static const struct mode *find_mode(const char *name)
{
	for (size_t i = 0U; i < sizeof(modes) / sizeof(modes[0]); i++) {
		if (strcmp(name, modes[i].name) == 0) {
			return &modes[i];
		}
	}
	fail_usage("unknown mode '%s'", name);
}

int main(int argc, char **argv)
{
	const struct mode *mode;
	struct options options;

	for (int i = 1; i < argc; i++) {
		if (strcmp(argv[i], "--help") == 0) {
			fputs(usage, stdout);
			return EXIT_SUCCESS;
		}
	}
	if (argc < 2) {
		fail_usage("no mode given");
	}

	mode = find_mode(argv[1]);
	options = options_parse(mode, argc - 1, &argv[1]);
	run_start(options.duration_ns);
	return mode->run(&options);
}
