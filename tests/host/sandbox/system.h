/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Each test starts with an idle service, and a Linux that takes interrupts. */

#ifndef SYSTEM_H
#define SYSTEM_H

#include "driver.h"
#include "guest.h"
#include "harness.h"

#define G3_FRAMES 256U

/* A slice may take time a little past the end. */
void configure(uint32_t cpu_percent, bool pass_on_failure);
void run_for(uint64_t us);
/* The same, while trusted frames arrive at every tick. */
void flood_for(uint64_t us);
void arrive_for_service(unsigned int count);
void queue_linux_frames(unsigned int count);

#endif /* SYSTEM_H */
