/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <common/debug.h>
#include <lib/utils_def.h>

#include <cna/manifest.h>
#include <cna/smc.h>
#include <mx8_private.h>
#include <platform_def.h>

static const struct {
	uint32_t bit;
	bool (*holds)(void);
	const char *name;
	const char *claim;
	const char *key; /* which asks for it, if any does */
} protections[] = {
	{ CNA_PROTECT_MEMORY, mx8_memory_is_locked, "memory",
	  "the carve-out and DRAM's aliases are secure-only" },
	{ CNA_PROTECT_ENET, mx8_enet_is_locked, "enet",
	  "ENET's registers are secure-only" },
	{ CNA_PROTECT_DMA, mx8_dma_masters_are_locked, "dma",
	  "ENET is the only secure DMA master" },
	{ CNA_PROTECT_CONTROLLERS, mx8_controllers_are_locked, "controllers",
	  "CSU, TZASC, RDC, SRC, GPC, counter, ROMCP, DAP, DDRC and XTALOSC are secure-only" },
	{ CNA_PROTECT_DOMAINS, mx8_domains_are_locked, "domains",
	  "the " MX8_CORTEX_M_NAME " is in reset, in a domain without ENET" },
	{ CNA_PROTECT_TICK, mx8_tick_is_secure, "tick",
	  "the secure timer runs and interrupts into EL3" },
	{ CNA_PROTECT_SECRETS, mx8_secrets_are_locked, "secrets",
	  "the fuses and SNVS are secure-only" },
	{ CNA_PROTECT_CLOCKS, mx8_clocks_are_locked, "clocks",
	  "the clocks of ENET, the counter, the GIC, SNVS and the watchdog are held" },
	{ CNA_PROTECT_PADS, mx8_pads_are_locked, "pads",
	  "IOMUXC and its GPRs are secure-only", "lockdown.pads" },
	{ CNA_PROTECT_WATCHDOG, mx8_watchdog_is_ours, "watchdog",
	  "the watchdog runs, and is secure-only",
	  "lockdown.watchdog_seconds" },
};

uint32_t mx8_self_check(void)
{
	uint32_t missing = 0U;

	for (size_t i = 0U; i < ARRAY_SIZE(protections); i++) {
		const char *key = protections[i].key;
		bool holds;

		if ((key != NULL) && (cna_manifest_number(key) == 0U)) {
			NOTICE("CNA: off %s: %s is not set\n",
			       protections[i].name, key);
			continue;
		}
		holds = protections[i].holds();
		NOTICE("CNA: %s %s: %s\n", holds ? "ok" : "MISSING",
		       protections[i].name, protections[i].claim);
		missing |= holds ? 0U : protections[i].bit;
	}
	if (missing == 0U) {
		NOTICE("CNA: the board is locked down\n");
	} else {
		ERROR("CNA: NOT PROTECTED: Linux can defeat the guarantees\n");
	}
	return missing;
}
