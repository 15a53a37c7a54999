/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* What outlasts a reset, in an SNVS that may fail, and the reset itself. */

#ifndef UPDATE_PLATFORM_H
#define UPDATE_PLATFORM_H

#include <setjmp.h>

#include <cna/update_port.h>

struct kept_words {
	uint32_t request;
	uint32_t hold_reason;
	uint32_t lease_used_seconds;
};

extern struct platform {
	struct kept_words kept;
	struct kept_words written; /* last, whether or not SNVS took them */
	bool snvs_fails;
	jmp_buf at_reset; /* cna_reset_board() goes on there */
} platform;

void platform_lose_power(void);

#endif /* UPDATE_PLATFORM_H */
