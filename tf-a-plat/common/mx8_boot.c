/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* What kind of boot this is, and the calls that only its boot loader makes. */

#include <string.h>

#include <lib/mmio.h>

#include <cna/manifest.h>
#include <mx8_private.h>
#include <mx8_secrets.h>
#include <platform_def.h>

_Static_assert(MX8_STAGING_SIZE == CNA_IMAGE_MAX, "staging holds an image");

static struct cna_update_setup setup;
/* Set before a second core starts, so Linux cannot even contend for a lock. */
static bool closed;

void mx8_update_early_setup(void)
{
	if (MX8_IS_MANAGED && (cna_manifest_number("update.enabled") != 0U)) {
		setup.enabled = true;
		/* Only SPL can have started it by now. */
		setup.is_firmware_trial = mx8_watchdog_is_ours();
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

static int update_call(uint32_t function, const struct cna_smc_args *args,
		       uint64_t *results)
{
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

static uint32_t closed_to_linux(void)
{
	uint32_t (*const number)(const char *name) = cna_manifest_number;
	uint32_t one_mac = number("linux.strict_ip") | number("trusted.shared");
	bool opens_store = MX8_IS_MANAGED && mx8_may_have_store() &&
			   (mx8_secret_kind() == CNA_SECRET_FUSED);
	size_t mac_size;

	(void)cna_manifest_bytes("linux.mac", &mac_size);
	return (mx8_pads_are_locked() ? CNA_CLOSED_PADS : 0U) |
	       (mx8_watchdog_is_locked() ? CNA_CLOSED_WATCHDOG : 0U) |
	       ((number("lockdown.plls") != 0U) ? CNA_CLOSED_PLLS : 0U) |
	       ((number("lockdown.caam") != 0U) ? CNA_CLOSED_CAAM : 0U) |
	       (opens_store ? CNA_CLOSED_STORE : 0U) |
	       ((mac_size == 0U) ? CNA_CHOSEN_MAC : 0U) |
	       ((CNA_SERVICE_KIND == 1) ? CNA_HAS_AGENT : 0U) |
	       ((one_mac != 0U) ? CNA_CLOSED_MAC : 0U) | CNA_CLOSED_FUSES;
}

int mx8_boot_call(uint32_t function, const struct cna_smc_args *args,
		  uint64_t results[MX8_BOOT_RESULTS])
{
	bool is_done;

	/* guard: boot-calls-close */
	if (closed) {
		return CNA_E_NOT_SUPPORTED;
	}

	switch (function) {
	case CNA_BOOT_VERSION:
		results[0] = CNA_BOOT_CALLS_VERSION;
		results[1] =
			MX8_IS_MANAGED ? mx8_secret_kind() : CNA_SECRET_NONE;
		results[2] = closed_to_linux();
		return CNA_OK;
	case CNA_BOOT_FUSES:
		/* No caller chooses the words. */
		results[0] = MX8_FUSE_PAIR(MX8_FUSE_UID);
		results[1] = MX8_FUSE(CNA_FUSE_GRADES);
		results[2] = MX8_FUSE_PAIR(CNA_FUSE_MAC);
		(void)memcpy(&results[3], cna_get_endpoint().mac, CNA_MAC_SIZE);
		return CNA_OK;
	case CNA_BOOT_REQUEST:
		results[0] = setup.enabled ? 1U : 0U;
		results[1] = setup.request;
		results[2] = MX8_STAGING_BASE;
		return CNA_OK;
	case CNA_BOOT_RPMB_KEY ... CNA_BOOT_CLOSE:
		break;
	default:
		return update_call(function, args, results);
	}
	is_done = MX8_IS_MANAGED && mx8_secrets_call(function, args, results);
	if (function == CNA_BOOT_CLOSE) {
		/* No Linux follows a hold. */
		closed = !mx8_is_hold_boot();
		is_done = closed;
	}
	/* Out of its turn, a call is as unknown as a closed one. */
	return is_done ? CNA_OK : CNA_E_NOT_SUPPORTED;
}
