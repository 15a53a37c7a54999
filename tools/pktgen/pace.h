/* SPDX-License-Identifier: BSD-3-Clause */

/* Keep to a rate: packet n is due n / rate seconds after the start. */

#ifndef PACE_H
#define PACE_H

#include <stdint.h>

struct pace {
	uint64_t start_ns;
	/* 0: as fast as possible. */
	double rate_pps;
};

struct pace pace_start(double rate_pps);
/* Wait for the next packet. Returns how many are due: at most limit, maybe 0.
 */
unsigned int pace_wait(const struct pace *pace, uint64_t sent,
		       unsigned int limit);

#endif /* PACE_H */
