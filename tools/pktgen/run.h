/* SPDX-License-Identifier: BSD-3-Clause */

/* Time, and the end of a run. */

#ifndef RUN_H
#define RUN_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/time.h>

#define NS_PER_US     1000U
#define NS_PER_SECOND 1000000000U

/*
 * The run ends after duration_ns (0: never), or on SIGINT or SIGTERM. A system
 * call that is blocked by then fails with EINTR.
 */
void run_start(uint64_t duration_ns);
bool run_is_over(void);

uint64_t now_ns(void);
/* Returns early if the run ends. */
void sleep_until(uint64_t time_ns);
/* Rounds up, since system calls take zero to mean "no limit". */
struct timeval timeval_of(uint64_t ns);

#endif /* RUN_H */
