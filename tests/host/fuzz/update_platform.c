/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "update_platform.h"
#include "board.h"
#include "require.h"

struct platform platform;

void platform_lose_power(void)
{
	platform.kept = platform.written = (struct kept_words){ 0 };
	board.boot_flags = 0;
}

bool cna_port_keep_request(uint32_t request, uint32_t hold_reason)
{
	REQUIRE(board.locked, "a request is kept without the lock");
	platform.written.request = request;
	platform.written.hold_reason = hold_reason;
	if (!platform.snvs_fails) {
		platform.kept.request = request;
		platform.kept.hold_reason = hold_reason;
	}
	return !platform.snvs_fails;
}

bool cna_port_keep_lease(uint32_t used_seconds)
{
	REQUIRE(board.locked, "the lease is kept without the lock");
	platform.written.lease_used_seconds = used_seconds;
	if (!platform.snvs_fails) {
		platform.kept.lease_used_seconds = used_seconds;
	}
	return !platform.snvs_fails;
}

void cna_reset_board(void)
{
	REQUIRE(!board.locked, "a reset would wait for its own lock");
	longjmp(platform.at_reset, 1);
}
