/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* One run of the trusted service, and the interface of what gives it runs. */

#ifndef T_RUN_H
#define T_RUN_H

#include <cna/service.h>

struct t_run {
	uint32_t received;
	uint32_t sent;
};

/* Gives the service a new batch each way. */
void t_run_begin(void);
struct t_run t_run_so_far(void);
/* As cna_receive() and cna_send(). */
int t_run_receive(void *frame, size_t capacity);
int t_run_send(const void *frame, size_t length);

struct t_turn {
	uint64_t wanted_us; /* when the next turn is */
	bool holds_linux;   /* until then G3 would only refuse it again */
};

/*
 * The runner, of which a firmware links one: services/linked or
 * services/sandbox. It allows Linux more frames whenever the service has had
 * its chance (G3), and may release the lock meanwhile. No two cores take a turn
 * at once. tick_us is when the tick began, or UINT64_MAX in a call from Linux.
 */
void t_runner_init(void);
struct t_turn t_runner_take_turn(uint64_t tick_us);

#endif /* T_RUN_H */
