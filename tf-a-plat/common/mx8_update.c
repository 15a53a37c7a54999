/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The update service's memory, and its part of the boot loader's calls. */

#include <lib/cassert.h>

#include <cna/update_port.h>
#include <mx8_boot_calls.h>
#include <mx8_private.h>
#include <platform_def.h>

CASSERT(MX8_BOOT_FETCH_MAX == CNA_FETCH_MAX, assert_fetch_limits_agree);
CASSERT(MX8_STAGING_SIZE == CNA_IMAGE_MAX, assert_staging_holds_an_image);

static struct cna_update_setup setup = {
	.trial_seconds = CNA_CFG_TRIAL_SECONDS,
	.lease_seconds = CNA_CFG_LEASE_SECONDS,
};

void mx8_update_early_setup(void)
{
	if (MX8_HAS_UPDATES) {
		mx8_recall_update(&setup);
	}
}

bool mx8_is_hold_boot(void)
{
	return MX8_HAS_UPDATES && (setup.request == CNA_REQUEST_HOLD);
}

uint32_t mx8_normal_ram_size(void)
{
	return (mx8_is_hold_boot() ? MX8_STAGING_BASE : BL31_BASE) -
	       IMX_DRAM_BASE;
}

void mx8_update_start(void)
{
	if (mx8_is_hold_boot()) {
		setup.staging = (uint8_t *)MX8_STAGING_BASE;
	}
	if (MX8_HAS_UPDATES) {
		cna_update_init(&setup);
	}
}

int mx8_update_call(uint32_t function, const struct cna_smc_args *args,
		    uint64_t *results)
{
	if (function == MX8_BOOT_REQUEST) {
		results[0] = MX8_HAS_UPDATES ? 1U : 0U;
		results[1] = setup.request;
		results[2] = MX8_STAGING_BASE;
		return CNA_OK;
	}
	if (!MX8_HAS_UPDATES) {
		return CNA_E_NOT_SUPPORTED;
	}

	switch (function) {
	case MX8_BOOT_REPORT:
		return cna_loader_report(args->x1, args->x2);
	case MX8_BOOT_HOLD:
		return cna_loader_hold();
	case MX8_BOOT_POLL:
		return cna_loader_poll(&results[0]);
	case MX8_BOOT_FETCH:
		return cna_loader_fetch(args->x1, args->x2, args->x3);
	default:
		return CNA_E_NOT_SUPPORTED;
	}
}
