/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "cna_settings.h"

static struct cna_setup settings;

void cna_settings_init(const struct cna_setup *setup)
{
	settings = *setup;
}

const struct cna_setup *cna_settings(void)
{
	return &settings;
}

void cna_settings_set_ip(uint32_t ip)
{
	settings.trusted.ip = ip;
}
