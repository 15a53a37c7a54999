/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The firewall against its reference, with no board around it. */

#include <string.h>

#include <cna/port.h>

#include "trial.h"

void cna_port_copy(void *to, const void *from, size_t size)
{
	memcpy(to, from, size);
}

uint64_t cna_port_now_us(void)
{
	return 1000000;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	trial_run(data, size);
	return 0;
}
