/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Stands in for the monitor's side of cna/update.h, in the agent's host tests.
 */

#ifndef FAKE_UPDATE_H
#define FAKE_UPDATE_H

#include <stdbool.h>

#include <cna/update.h>

struct fake_update {
	struct cna_update_status status;
	uint64_t lease_us;	 /* 0: there is no lease */
	uint64_t commands;	 /* requests, submissions and renewals */
	uint64_t upload_changes; /* beginnings and writes */
	uint32_t request;	 /* the last one */
};

extern struct fake_update fake_update;

/* With nothing in the boot loader's report. */
void fake_update_start(enum cna_update_state state);

/* zlib's, of what has been received. */
uint32_t fake_update_crc32(void);

/* The test program implements this. If true, the call gives CNA_E_RANGE. */
bool fake_call_fails(void);

#endif /* FAKE_UPDATE_H */
