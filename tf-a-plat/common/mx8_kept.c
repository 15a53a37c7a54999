/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * The words that outlast a reset, in SNVS. Source: Linux 5.10's snvs_lpgpr.c.
 * Each mark is a format's version. Neither a dead bus nor power-on has one.
 */

#include <lib/mmio.h>

#include <cna/manifest.h>
#include <cna/port.h>
#include <mx8_private.h>
#include <platform_def.h>

#define SNVS_LPGPR(word) (IMX_SNVS_BASE + 0x90U + (4U * (word)))
/* A security violation then leaves them alone (NXP's SDK for the i.MX RT). */
#define LPCR_GPR_Z_DIS	 BIT_32(24)

#define FLAGS_MARK   0xc4a10000U
#define FLAGS_MASK   (CNA_KEPT_QUARANTINE | CNA_KEPT_RULES)
#define REQUEST_MARK 0xc4b10000U
#define REQUEST_MASK 0x3U
#define REASON_SHIFT 2U
#define REASON_MASK  (0x3U << REASON_SHIFT)
#define LEASE_MARK   0x50000000U
#define LEASE_MASK   0x0fffffffU

enum word {
	FLAGS,
	REQUEST,
	LEASE
};

/* The bits under the mask, or 0 if the rest is not the mark. */
static uint32_t recall(enum word word, uint32_t mark, uint32_t mask)
{
	uint32_t value;

	mx8_open_gate(MX8_SNVS_GATE);
	mmio_setbits_32(IMX_SNVS_BASE + SNVS_LPCR, LPCR_GPR_Z_DIS);
	value = mmio_read_32(SNVS_LPGPR(word));
	return ((value & ~mask) == mark) ? (value & mask) : 0U;
}

static bool keep(enum word word, uint32_t value)
{
	mx8_open_gate(MX8_SNVS_GATE);
	mmio_write_32(SNVS_LPGPR(word), value);
	return mmio_read_32(SNVS_LPGPR(word)) == value;
}

uint32_t cna_port_boot_flags(void)
{
	/* Only a sandboxed service could release a quarantine. */
	if (!MX8_IS_MANAGED) {
		return 0U;
	}
	return recall(FLAGS, FLAGS_MARK, FLAGS_MASK) |
	       (cna_manifest_number("firewall.quarantine_at_boot") *
		CNA_BOOT_QUARANTINE);
}

bool cna_port_keep_flags(uint32_t flags)
{
	return keep(FLAGS, FLAGS_MARK | flags);
}

void mx8_recall_update(struct cna_update_setup *setup)
{
	uint32_t both =
		recall(REQUEST, REQUEST_MARK, REQUEST_MASK | REASON_MASK);

	setup->request = both & REQUEST_MASK;
	setup->hold_reason = both >> REASON_SHIFT;
	setup->lease_used_seconds = recall(LEASE, LEASE_MARK, LEASE_MASK);
}

bool cna_port_keep_request(uint32_t request, uint32_t hold_reason)
{
	bool is_kept =
		keep(REQUEST,
		     REQUEST_MARK | (hold_reason << REASON_SHIFT) | request);

	/* Each core then finds that it must leave Linux. */
	mx8_tick_all_cores();
	return is_kept;
}

bool cna_port_keep_lease(uint32_t used_seconds)
{
	return keep(LEASE, LEASE_MARK | used_seconds);
}
