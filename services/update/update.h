/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The update service's state, under the monitor's lock. */

#ifndef UPDATE_H
#define UPDATE_H

#include <cna/update_port.h>

#include "cna_state.h"

#define UPDATE_US_PER_SECOND 1000000ULL

struct update {
	struct cna_update_setup setup;
	struct cna_update_status status;
	uint64_t reset_us;	     /* or CNA_NEVER */
	uint32_t lease_kept_seconds; /* as the platform has them */
};

extern struct update update;

static inline bool update_is_hold_boot(void)
{
	return update.setup.request == CNA_REQUEST_HOLD;
}

/* Counts a refusal, unlocks, and resets the board if that is due. */
int update_finish(struct cna *cna, int result);

/* Keeps the request, and sets the time of the reset that delivers it. */
void update_leave_request(struct cna *cna, uint32_t request,
			  uint32_t hold_reason, uint64_t grace_us);

void update_start_lease(uint32_t used_seconds);
void update_follow_lease(struct cna *cna, uint64_t now_us);

#endif /* UPDATE_H */
