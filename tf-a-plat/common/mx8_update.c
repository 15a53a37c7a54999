/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The update service's memory, and its part of the boot loader's calls. */

#include <lib/cassert.h>

#include <cna/manifest.h>
#include <mx8_private.h>
#include <platform_def.h>

CASSERT(MX8_STAGING_SIZE == CNA_IMAGE_MAX, assert_staging_holds_an_image);

static struct cna_update_setup setup;

void mx8_update_early_setup(void)
{
	if (MX8_IS_MANAGED && (cna_manifest_number("update.enabled") != 0U)) {
		setup.enabled = true;
		setup.trial_seconds =
			cna_manifest_number("update.trial_seconds");
		setup.lease_seconds =
			cna_manifest_number("update.lease_seconds");
		setup.staging = (const uint8_t *)MX8_STAGING_BASE;
		mx8_recall_update(&setup);
	}
}

bool mx8_is_hold_boot(void)
{
	return setup.request == CNA_REQUEST_HOLD;
}

uint32_t mx8_normal_ram_size(void)
{
	return (mx8_is_hold_boot() ? MX8_STAGING_BASE : BL31_BASE) -
	       IMX_DRAM_BASE;
}

void mx8_update_start(void)
{
	if (MX8_IS_MANAGED) {
		cna_update_init(&setup);
	}
}

int mx8_update_call(uint32_t function, const struct cna_smc_args *args,
		    uint64_t *results)
{
	if (function == CNA_BOOT_REQUEST) {
		results[0] = setup.enabled ? 1U : 0U;
		results[1] = setup.request;
		results[2] = MX8_STAGING_BASE;
		return CNA_OK;
	}
	if (!MX8_IS_MANAGED || !setup.enabled) {
		return CNA_E_NOT_SUPPORTED;
	}

	switch (function) {
	case CNA_BOOT_REPORT:
		return cna_loader_report(args->x1, args->x2);
	case CNA_BOOT_HOLD:
		return cna_loader_hold();
	case CNA_BOOT_POLL:
		return cna_loader_poll(&results[0]);
	case CNA_BOOT_FETCH:
		return cna_loader_fetch(args->x1, args->x2, args->x3);
	default:
		return CNA_E_NOT_SUPPORTED;
	}
}
