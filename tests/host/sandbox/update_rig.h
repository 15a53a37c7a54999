/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */
/* The update service's port, and a boot loader that a test speaks for. */

#ifndef UPDATE_RIG_H
#define UPDATE_RIG_H

#include <cna/update.h>
#include <cna/update_port.h>

#include "linux_ram.h"
#include "system.h"

#define TRIAL_SECONDS 60U
#define LOADER_RAM    (RAM_END - 2 * CNA_FETCH_MAX)

/* What outlasts a reset. */
extern struct kept {
	uint32_t request;
	uint32_t hold_reason;
	uint32_t lease_used_seconds;
	bool is_stuck;
	bool spl_tries_firmware;
	bool request_came_after_quarantine;
} kept;

extern uint8_t cna_staging[CNA_IMAGE_MAX];
extern struct cna_upload cna_kept_upload;

void update_power_on(void);
/* As the platform does after a reset, with what was kept. */
void update_boot(uint32_t lease_seconds);
/* Boots, and goes on to that state by the shortest way. */
void update_enter(uint32_t state);
void update_wait(uint64_t us);

struct cna_boot_report report_of(uint32_t stage);
int send_report(struct cna_boot_report report);
struct cna_update_status update_status(void);
bool is_quarantined(void);

/* The call is refused and counted, and changes nothing. */
#define assert_refused(call, result)                                     \
	do {                                                             \
		struct cna_update_status was = update_status();          \
		uint64_t refusals = counter(CNA_COUNT_BAD_UPDATE_CALLS); \
		uint32_t request_was = kept.request;                     \
                                                                         \
		assert_int_equal(call, result);                          \
		assert_unchanged(&was, request_was, refusals + 1);       \
	} while (0)

void assert_unchanged(const struct cna_update_status *was, uint32_t request,
		      uint64_t refusals);

#endif /* UPDATE_RIG_H */
