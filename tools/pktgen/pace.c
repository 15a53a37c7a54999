/* SPDX-License-Identifier: BSD-3-Clause */

#include "pace.h"
#include "run.h"

struct pace pace_start(double rate_pps)
{
	return (struct pace){ .start_ns = now_ns(), .rate_pps = rate_pps };
}

unsigned int pace_wait(const struct pace *pace, uint64_t sent,
		       unsigned int limit)
{
	double interval_ns;
	uint64_t due_ns;
	uint64_t now;
	double due;

	if (pace->rate_pps == 0.0) {
		return limit;
	}

	interval_ns = NS_PER_SECOND / pace->rate_pps;
	due_ns = pace->start_ns + (uint64_t)((double)sent * interval_ns);
	now = now_ns();
	if (now < due_ns) {
		sleep_until(due_ns);
		now = now_ns();
	}
	if (now < due_ns) {
		return 0U;
	}

	due = 1.0 + (double)(now - due_ns) / interval_ns;
	return due < limit ? (unsigned int)due : limit;
}
