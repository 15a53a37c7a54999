/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * The update's state machine as cna/update_calls.h and cna/boot.h describe it.
 * Each function makes the move that the monitor must, and returns its result.
 */

#ifndef UPDATE_RULES_H
#define UPDATE_RULES_H

#include <cna/update_port.h>

#define SECOND_US 1000000ULL

extern struct rules {
	struct cna_update_setup setup;
	struct cna_update_status status;
	uint32_t request; /* last written for the next boot */
	uint32_t hold_reason;
	uint64_t reset_us;
	bool quarantined;
} rules;

void rules_boot(const struct cna_update_setup *setup);
void rules_tick(void);
/* In whole seconds, of a lease that runs. */
uint64_t rules_lease_used_seconds(void);

int rules_request(uint32_t request);
int rules_renew_lease(void);
int rules_hand_over(uint64_t size);

/* Of a report whose every number is in range. */
int rules_report(const struct cna_boot_report *report);
int rules_hold(void);
int rules_poll(uint64_t *size);
int rules_fetch(uint64_t address, uint64_t offset, uint64_t length);

#endif /* UPDATE_RULES_H */
