/* SPDX-License-Identifier: BSD-3-Clause */

#ifndef OPTIONS_H
#define OPTIONS_H

#include <netinet/in.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT_UNLIMITED UINT64_MAX

enum option_flag {
	OPTION_TO = 1 << 0,
	OPTION_BIND = 1 << 1,
	OPTION_COUNT = 1 << 2,
	OPTION_DURATION = 1 << 3,
	OPTION_SIZE = 1 << 4,
	OPTION_RATE = 1 << 5,
	OPTION_MBPS = 1 << 6,
	OPTION_BATCH = 1 << 7,
	OPTION_IDLE = 1 << 8,
	OPTION_TIMEOUT = 1 << 9,
	OPTION_JSON = 1 << 10,
};

struct options {
	const char *mode;
	/* The family of an address that was not given is AF_UNSPEC. */
	struct sockaddr_in to;
	struct sockaddr_in bind;
	/* COUNT_UNLIMITED if not given. */
	uint64_t count;
	size_t size;
	unsigned int batch;
	uint64_t timeout_ns;
	bool json;
	/* Each of these is 0 if not given. */
	uint64_t duration_ns;
	uint64_t idle_ns;
	double rate_pps;
};

struct mode {
	const char *name;
	/* Returns the program's exit status. */
	int (*run)(const struct options *options);
	/* Sets of option_flag. */
	int required;
	int optional;
};

/* argv[0] is the mode's name. Exits if an argument is bad. */
struct options options_parse(const struct mode *mode, int argc, char **argv);

/* How many of a batch to take next, once so many are done. 0 ends the run. */
unsigned int options_next_batch(const struct options *options, uint64_t done);

#endif /* OPTIONS_H */
