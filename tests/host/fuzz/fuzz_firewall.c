/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The firewall against its reference, with no board around it. */

#include <string.h>

#include <cna/port.h>

#include "require.h"
#include "trial.h"

void cna_port_copy(void *to, const void *from, size_t size)
{
	memcpy(to, from, size);
}

uint64_t cna_port_now_us(void)
{
	return 1000000;
}

uint32_t cna_port_boot_flags(void)
{
	violation("a trial does not boot");
}

bool cna_port_keep_flags(uint32_t flags)
{
	violation("judging a frame wrote the flags %#x", flags);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	trial_run(data, size);
	return 0;
}
