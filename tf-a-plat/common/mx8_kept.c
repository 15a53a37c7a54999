/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * The words that outlast a reset, in SNVS, and its clock. Sources: Linux 5.10's
 * snvs_lpgpr.c and rtc-snvs.c.
 *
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
#define NOTE_MARK    0xa8000000U
#define CAUSE_SHIFT  24U
#define CAUSE_MASK   (0x7U << CAUSE_SHIFT)

/* 47 bits at 32,768 Hz, with the high word first. */
#define RTC_WORD(n)   mmio_read_32(IMX_SNVS_BASE + 0x50U + (4U * (n)))
#define RTC_SECONDS() ((RTC_WORD(0U) << 17) | (RTC_WORD(1U) >> 15))
#define SNVS_LPLR     0x34U
#define LPLR_RTC_LOCK BIT_32(2)

enum word {
	FLAGS,
	REQUEST,
	LEASE,
	NOTE /* and above it the cause of the next boot */
};

struct cna_device mx8_device = { .obstacle = CNA_OBSTACLE_CAAM_OFF };
static uint32_t note_word = NOTE_MARK;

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

/* A boot that fails to get its secret must not shed the stored policy. */
bool mx8_may_have_store(void)
{
	/* guard: quarantined-for-store */
	return (CNA_SERVICE_KIND == 1) && /* the agent */
	       (cna_manifest_number("agent.store") != 0U) &&
	       (mx8_device.origin != CNA_ORIGIN_DEVELOPMENT) &&
	       (mx8_device.obstacle < CNA_OBSTACLE_OPEN_PART);
}

uint32_t cna_port_boot_flags(void)
{
	/* Only a sandboxed service could release a quarantine. */
	if (!MX8_IS_MANAGED) {
		return 0U;
	}
	return recall(FLAGS, FLAGS_MARK, FLAGS_MASK) |
	       (mx8_may_have_store() ? CNA_BOOT_STORE : 0U) |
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

static int change_note_word(uint32_t mask, uint32_t bits)
{
	bool is_kept;

	cna_port_lock();
	note_word = (note_word & ~mask) | (bits & mask);
	is_kept = keep(NOTE, note_word);
	cna_port_unlock();
	return is_kept ? CNA_OK : CNA_E_AGAIN;
}

void mx8_keep_cause(enum cna_boot_cause cause)
{
	(void)change_note_word(CAUSE_MASK, (uint32_t)cause << CAUSE_SHIFT);
}

int cna_keep_note(uint32_t note)
{
	return change_note_word(CNA_NOTE_MASK, note);
}

/* The SoC's own record is no help: WDOG_B makes each reset a power-on. */
void mx8_kept_setup(void)
{
	uint32_t both = recall(NOTE, NOTE_MARK, CAUSE_MASK | CNA_NOTE_MASK);

	note_word |= both;
	/* With nothing kept it is the first cause, power-on. */
	mx8_device.boot_cause = MAX(both >> CAUSE_SHIFT, 1U);
	/* Until somebody asks for the next reset. */
	mx8_keep_cause(CNA_CAUSE_WATCHDOG);
	mmio_setbits_32(IMX_SNVS_BASE + SNVS_LPCR, SNVS_LPCR_SRTC_ENV);
	mmio_setbits_32(IMX_SNVS_BASE + SNVS_LPLR, LPLR_RTC_LOCK);
}

int cna_get_device(struct cna_device *device)
{
	*device = mx8_device;
	device->note = note_word & CNA_NOTE_MASK;
	mx8_open_gate(MX8_SNVS_GATE);
	/* A read can tear as the seconds change, so two must agree. */
	do {
		device->rtc_seconds = RTC_SECONDS();
	} while (device->rtc_seconds != RTC_SECONDS());
	return CNA_OK;
}
