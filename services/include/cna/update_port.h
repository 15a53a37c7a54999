/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Between a platform and the update service's state in the monitor. */

#ifndef CNA_UPDATE_PORT_H
#define CNA_UPDATE_PORT_H

#include <cna/update_calls.h>

struct cna_update_setup {
	bool enabled; /* or else the rest is zero */
	/* The first report is due within trial_seconds, or the board resets. */
	bool is_firmware_trial;
	/* What was last kept, or zeros after a power cut. */
	uint32_t request;     /* enum cna_update_request */
	uint32_t hold_reason; /* enum cna_hold_reason */
	uint32_t lease_used_seconds;
	/* CNA_IMAGE_MAX bytes which are secure memory in a hold. */
	const uint8_t *staging;
	uint32_t trial_seconds;
	uint32_t lease_seconds; /* 0: there is no lease */
};

/* After cna_init(). */
void cna_update_init(const struct cna_update_setup *setup);

/*
 * Ends a trial, a lease or a request's grace. Call it after each cna_tick().
 * True once a request awaits its reset: go on ticking, but keep Linux stopped.
 */
bool cna_update_tick(void);

/* The boot loader's calls, as docs/reference/smc.md has them. */
int cna_loader_report(uint64_t address, uint64_t size);
int cna_loader_hold(void);
int cna_loader_poll(uint64_t *size);
int cna_loader_fetch(uint64_t address, uint64_t offset, uint64_t length);

/*
 * The platform keeps these where neither a reset nor Linux can clear them. Each
 * is false if it could not be read back.
 */
bool cna_port_keep_request(uint32_t request, uint32_t hold_reason);
bool cna_port_keep_lease(uint32_t used_seconds);

#endif /* CNA_UPDATE_PORT_H */
