/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The service's share of one core's time, as a token bucket. */

#ifndef SANDBOX_SHARE_H
#define SANDBOX_SHARE_H

#include "sandbox_task.h"

struct sandbox_share {
	uint64_t paid_until_us; /* when the time used so far has been earned */
	uint64_t rested_us;	/* when Linux has had the core back */
	uint64_t ready_us;	/* rested, and with credit for a whole slice */
};

/* Only the time used is paid for, but Linux rests from the whole stay. */
void sandbox_share_charge(struct sandbox_share *share, uint64_t start_us,
			  uint64_t end_us, uint64_t used_us);

#endif /* SANDBOX_SHARE_H */
