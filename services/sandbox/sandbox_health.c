/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "cna_settings.h"
#include "sandbox_health.h"

#define NEGLECT_MAX_US 2000000U
#define FAILURES_MAX   3U
#define PAUSE_US       1000000U /* before a failing service's next start */
#define PROBATION_US   3000000U

/*
 * A service that is at work, as on a handshake, answers only for the time that
 * it was given. One that says it has nothing to do answers for the clock's.
 */
static uint64_t neglect_of(const struct sandbox_health *health,
			   const struct sandbox_progress *progress,
			   uint64_t now_us)
{
	uint64_t gap_us = now_us - health->last_slice_us;
	uint64_t slowest_us = cna_settings()->slowest_us;

	if (progress->could_not_send) {
		return 0U;
	}
	if (!progress->finished_run) {
		return progress->given_us;
	}
	return (gap_us < slowest_us) ? gap_us : slowest_us;
}

/* A quiet wire is no sign that a service which stalled would drain now. */
static bool seems_well(const struct sandbox_health *health,
		       const struct sandbox_progress *progress)
{
	return progress->took_frames ||
	       (progress->finished_run && !health->owes_frame);
}

bool sandbox_health_has_stalled(struct sandbox_health *health,
				const struct sandbox_progress *progress,
				uint64_t now_us)
{
	if (progress->frames_waited && !progress->took_frames) {
		health->neglect_us += neglect_of(health, progress, now_us);
	} else {
		health->neglect_us = 0U;
		health->owes_frame =
			health->owes_frame && !progress->took_frames;
		if (seems_well(health, progress) &&
		    (now_us - health->start_us >= PROBATION_US)) {
			health->failures = 0U;
		}
	}
	health->last_slice_us = now_us;
	/* guard: stall-restarts */
	return health->neglect_us >= NEGLECT_MAX_US;
}

void sandbox_health_note_failure(struct sandbox_health *health, bool stalled,
				 uint64_t now_us)
{
	health->owes_frame = stalled;
	health->neglect_us = 0U;
	health->start_us = now_us;
	if (health->failures < FAILURES_MAX) {
		health->failures++;
	}
	if (sandbox_health_keeps_failing(health)) {
		health->start_us += PAUSE_US;
	}
}

bool sandbox_health_keeps_failing(const struct sandbox_health *health)
{
	return health->failures == FAILURES_MAX;
}
