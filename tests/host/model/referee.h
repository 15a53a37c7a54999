/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Follows every frame from end to end, and holds the core to G1 to G4. Each
 * frame gets a role, and a serial number in its last two bytes. It must come
 * out only where its role allows: intact, in order and once.
 */

#ifndef REFEREE_H
#define REFEREE_H

#include <stdbool.h>

#include "frame.h"

enum role {
	FROM_LINUX,
	FROM_OTHER_CORE, /* Linux's too, but not in order with the rest */
	FORBIDDEN,	 /* Linux's, and never to leave */
	FROM_SERVICE,
	FOR_LINUX,
	FOR_SERVICE,
	FOR_BOTH,
	DAMAGED,
};

void referee_reset(void);
/* For a real service, whose frames carry no serial numbers. */
void referee_dismiss(void);
/* From now on, frames that the firewall has counted may be missing. */
void referee_allow_for_firewall(void);
void referee_stamp(struct frame *frame, enum role role);
/* Stamps the frame and puts it on the wire. False if the NIC dropped it. */
bool arrive(struct frame frame, enum role role);

/* From the NIC. */
void referee_transmitted(unsigned int ring, const struct frame *frame);
void referee_stored(const struct frame *frame);
/* Once for each frame that a restart finds in the RX ring. */
void referee_ring_abandoned(void);

/* From the service. */
void referee_service_runs(void);
void referee_service_sent(void);
void referee_service_received(const struct frame *frame);

/* From Linux's driver. */
bool referee_queue_is_full(void);
void referee_linux_sent(enum role role);
void referee_linux_received(const struct frame *frame, unsigned int *previous);
void referee_check_cpu_share(void);

/* Whether nothing is on its way any more. */
bool referee_all_delivered(void);
/* Requires that, and that the core's counters are true. */
void referee_check_all_delivered(void);

#endif /* REFEREE_H */
