/* SPDX-License-Identifier: BSD-3-Clause */

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "fail.h"
#include "run.h"

#define US_PER_SECOND 1000000U

static volatile sig_atomic_t over;

static void end_run(int signal_number)
{
	(void)signal_number;
	over = 1;
	/* Again, in case this one came just before a call that blocks. */
	alarm(1);
}

void run_start(uint64_t duration_ns)
{
	struct sigaction action = { .sa_handler = end_run };
	struct itimerval timer = { .it_value = timeval_of(duration_ns) };

	if (sigaction(SIGALRM, &action, NULL) != 0 ||
	    sigaction(SIGINT, &action, NULL) != 0 ||
	    sigaction(SIGTERM, &action, NULL) != 0 ||
	    setitimer(ITIMER_REAL, &timer, NULL) != 0) {
		fail("cannot set a timer: %s", strerror(errno));
	}
}

bool run_is_over(void)
{
	return over != 0;
}

uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * NS_PER_SECOND + (uint64_t)now.tv_nsec;
}

void sleep_until(uint64_t time_ns)
{
	struct timespec time = {
		.tv_sec = (time_t)(time_ns / NS_PER_SECOND),
		.tv_nsec = (long)(time_ns % NS_PER_SECOND),
	};

	clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &time, NULL);
}

struct timeval timeval_of(uint64_t ns)
{
	uint64_t us = (ns + NS_PER_US - 1U) / NS_PER_US;

	return (struct timeval){
		.tv_sec = (time_t)(us / US_PER_SECOND),
		.tv_usec = (suseconds_t)(us % US_PER_SECOND),
	};
}
