/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The update service's memory, and its part of the boot loader's calls. */

#include <lib/cassert.h>

#include <cna/update_port.h>
#include <n8m_boot_calls.h>
#include <n8m_private.h>
#include <platform_def.h>

CASSERT(N8M_BOOT_FETCH_MAX == CNA_FETCH_MAX, assert_fetch_limits_agree);
CASSERT(N8M_STAGING_SIZE == CNA_IMAGE_MAX, assert_staging_holds_an_image);

static struct cna_update_setup setup = {
	.trial_seconds = CNA_CFG_TRIAL_SECONDS,
	.lease_seconds = CNA_CFG_LEASE_SECONDS,
};

void n8m_update_early_setup(void)
{
	if (N8M_HAS_UPDATES) {
		n8m_recall_update(&setup);
	}
}

bool n8m_is_hold_boot(void)
{
	return N8M_HAS_UPDATES && (setup.request == CNA_REQUEST_HOLD);
}

uint32_t n8m_normal_ram_size(void)
{
	return (n8m_is_hold_boot() ? N8M_STAGING_BASE : BL31_BASE) -
	       IMX_DRAM_BASE;
}

void n8m_update_start(void)
{
	if (n8m_is_hold_boot()) {
		setup.staging = (uint8_t *)N8M_STAGING_BASE;
	}
	if (N8M_HAS_UPDATES) {
		cna_update_init(&setup);
	}
}

int n8m_update_call(uint32_t function, const struct cna_smc_args *args,
		    uint64_t *results)
{
	if (function == N8M_BOOT_REQUEST) {
		results[0] = N8M_HAS_UPDATES ? 1U : 0U;
		results[1] = setup.request;
		results[2] = N8M_STAGING_BASE;
		return CNA_OK;
	}
	if (!N8M_HAS_UPDATES) {
		return CNA_E_NOT_SUPPORTED;
	}

	switch (function) {
	case N8M_BOOT_REPORT:
		return cna_loader_report(args->x1, args->x2);
	case N8M_BOOT_HOLD:
		return cna_loader_hold();
	case N8M_BOOT_POLL:
		return cna_loader_poll(&results[0]);
	case N8M_BOOT_FETCH:
		return cna_loader_fetch(args->x1, args->x2, args->x3);
	default:
		return CNA_E_NOT_SUPPORTED;
	}
}
