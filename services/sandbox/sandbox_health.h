/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* When a service is restarted, and when it counts as failing for good. */

#ifndef SANDBOX_HEALTH_H
#define SANDBOX_HEALTH_H

#include <stdbool.h>
#include <stdint.h>

struct sandbox_health {
	uint32_t failures; /* since it was last seen to be well */
	uint64_t start_us; /* of this life, which may be in the future */
	uint64_t neglect_us;
	uint64_t last_slice_us;
	bool owes_frame; /* it stalled, and has taken none since */
};

/* What one slice did about the frames that waited for it. */
struct sandbox_progress {
	uint32_t given_us; /* a whole slice, unless waits cut it short */
	bool frames_waited;
	bool took_frames;
	bool could_not_send;
	bool finished_run;
};

/* Notes a slice that has just ended. True if the service stopped draining. */
bool sandbox_health_has_stalled(struct sandbox_health *health,
				const struct sandbox_progress *progress,
				uint64_t now_us);
void sandbox_health_note_failure(struct sandbox_health *health, bool stalled,
				 uint64_t now_us);
bool sandbox_health_keeps_failing(const struct sandbox_health *health);

#endif /* SANDBOX_HEALTH_H */
