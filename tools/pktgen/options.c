/* SPDX-License-Identifier: BSD-3-Clause */

#include <getopt.h>
#include <math.h>
#include <stdlib.h>

#include "batch.h"
#include "fail.h"
#include "options.h"
#include "payload.h"
#include "run.h"
#include "udp.h"

#define DEFAULT_SIZE  1472U
#define DEFAULT_BATCH 32U

#define COUNT_MAX   1e15
#define RATE_MIN    0.001
#define RATE_MAX    1e9
#define SECONDS_MIN 0.000001
#define SECONDS_MAX 1e7

static const struct option known[] = {
	{ "to", required_argument, NULL, OPTION_TO },
	{ "bind", required_argument, NULL, OPTION_BIND },
	{ "count", required_argument, NULL, OPTION_COUNT },
	{ "duration", required_argument, NULL, OPTION_DURATION },
	{ "size", required_argument, NULL, OPTION_SIZE },
	{ "rate", required_argument, NULL, OPTION_RATE },
	{ "mbps", required_argument, NULL, OPTION_MBPS },
	{ "batch", required_argument, NULL, OPTION_BATCH },
	{ "idle", required_argument, NULL, OPTION_IDLE },
	{ "timeout", required_argument, NULL, OPTION_TIMEOUT },
	{ "json", no_argument, NULL, OPTION_JSON },
	{ NULL, 0, NULL, 0 },
};

static double real(const char *name, const char *text, double min, double max)
{
	char *end;
	double value = strtod(text, &end);

	if (end == text || *end != '\0' || isnan(value) || value < min ||
	    value > max) {
		fail_usage("--%s takes a number from %g to %g, not '%s'", name,
			   min, max, text);
	}
	return value;
}

static uint64_t whole(const char *name, const char *text, double min,
		      double max)
{
	double value = real(name, text, min, max);

	if ((double)(uint64_t)value != value) {
		fail_usage("--%s takes a whole number, not '%s'", name, text);
	}
	return (uint64_t)value;
}

static uint64_t nanoseconds(const char *name, const char *text)
{
	return (uint64_t)(real(name, text, SECONDS_MIN, SECONDS_MAX) *
			  NS_PER_SECOND);
}

static struct sockaddr_in address(const char *name, const char *text)
{
	struct sockaddr_in result;

	if (!udp_parse_address(text, &result)) {
		fail_usage("--%s takes an IPv4 address and a port, as in "
			   "192.0.2.1:5000, not '%s'",
			   name, text);
	}
	return result;
}

static void set_option(struct options *options, const struct option *option,
		       const char *text)
{
	const char *name = option->name;

	switch (option->val) {
	case OPTION_TO:
		options->to = address(name, text);
		if (options->to.sin_port == 0U ||
		    options->to.sin_addr.s_addr == INADDR_ANY) {
			fail_usage("--to cannot be port 0 or address 0.0.0.0");
		}
		break;
	case OPTION_BIND:
		options->bind = address(name, text);
		break;
	case OPTION_COUNT:
		options->count = whole(name, text, 1, COUNT_MAX);
		break;
	case OPTION_DURATION:
		options->duration_ns = nanoseconds(name, text);
		break;
	case OPTION_SIZE:
		options->size = whole(name, text, PAYLOAD_MIN, PAYLOAD_MAX);
		break;
	case OPTION_RATE:
	case OPTION_MBPS:
		options->rate_pps = real(name, text, RATE_MIN, RATE_MAX);
		break;
	case OPTION_BATCH:
		options->batch = (unsigned int)whole(name, text, 1, BATCH_MAX);
		break;
	case OPTION_IDLE:
		options->idle_ns = nanoseconds(name, text);
		break;
	case OPTION_TIMEOUT:
		options->timeout_ns = nanoseconds(name, text);
		break;
	default:
		options->json = true;
		break;
	}
}

static void check_combination(const struct mode *mode, int given)
{
	const int allowed = mode->required | mode->optional | OPTION_JSON;
	const int bounds = OPTION_COUNT | OPTION_DURATION;
	const int rates = OPTION_RATE | OPTION_MBPS;

	for (const struct option *each = known; each->name != NULL; each++) {
		if ((each->val & given & ~allowed) != 0) {
			fail_usage("%s takes no --%s", mode->name, each->name);
		}
		if ((each->val & mode->required & ~given) != 0) {
			fail_usage("%s needs --%s", mode->name, each->name);
		}
	}
	if ((allowed & bounds) != 0 && (given & bounds) == 0) {
		fail_usage("%s needs --count or --duration", mode->name);
	}
	if ((given & rates) == rates) {
		fail_usage("give --rate or --mbps, not both");
	}
}

static const struct option *next_option(int argc, char **argv)
{
	const char *word = argv[optind];
	int index = 0;

	switch (getopt_long(argc, argv, "+:", known, &index)) {
	case ':':
		fail_usage("%s needs a value", word);
	case '?':
		fail_usage("unknown option '%s'", word);
	case -1:
		fail_usage("unexpected argument '%s'", word);
	default:
		return &known[index];
	}
}

struct options options_parse(const struct mode *mode, int argc, char **argv)
{
	struct options options = {
		.mode = mode->name,
		.count = COUNT_UNLIMITED,
		.size = DEFAULT_SIZE,
		.batch = DEFAULT_BATCH,
		.timeout_ns = NS_PER_SECOND,
	};
	int given = 0;

	while (optind < argc) {
		const struct option *option = next_option(argc, argv);

		set_option(&options, option, optarg);
		given |= option->val;
	}
	check_combination(mode, given);

	if ((given & OPTION_MBPS) != 0) {
		options.rate_pps *= 1e6 / 8.0 / (double)options.size;
	}
	return options;
}

unsigned int options_next_batch(const struct options *options, uint64_t done)
{
	uint64_t left = options->count - done;

	if (run_is_over()) {
		return 0U;
	}
	return left < options->batch ? (unsigned int)left : options->batch;
}
