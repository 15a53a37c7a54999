/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Steps of a story: what a lawful Linux, the wire, the NIC and time do. */

#ifndef TRAFFIC_H
#define TRAFFIC_H

#include "driver.h"

extern struct party trusted;

/* The one that is not in a call. */
struct driver *idle_driver(void);
/* In SNAP, a VLAN tag, both or neither. */
struct frame wrap(struct frame frame, uint32_t choice);

void linux_sends(void);
void linux_floods(void);
void linux_receives(void);
void linux_takes_an_interrupt(void);
void frames_arrive(void);
void the_nic_sends(void);
void the_nic_changes_its_ways(void);
void a_timer_fires(void);
void time_passes(void);

/* The NIC behaves, and Linux takes its interrupts. */
void the_faults_end(void);

#endif /* TRAFFIC_H */
