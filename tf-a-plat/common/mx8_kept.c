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
#include <mx8_secrets.h>
#include <platform_def.h>

#define LPCR		 (IMX_SNVS_BASE + SNVS_LPCR)
#define LPLR		 (IMX_SNVS_BASE + 0x34U)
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
#define RTC_WORD(n)	mmio_read_32(IMX_SNVS_BASE + 0x50U + (4U * (n)))
#define RTC_SECONDS()	((RTC_WORD(0U) << 17) | (RTC_WORD(1U) >> 15))
#define LPLR_RTC_LOCK	BIT_32(2)
/* The RTC is in a slower clock's domain than the bus. */
#define RTC_START_TRIES 2000U
#define RTC_READ_TRIES	100U

enum word {
	FLAGS,
	REQUEST,
	LEASE,
	NOTE /* and above it the cause of the next boot */
};

static enum cna_boot_cause boot_cause = CNA_CAUSE_POWER_ON;
static uint32_t note_word = NOTE_MARK;

/* The bits under the mask, or 0 if the rest is not the mark. */
static uint32_t recall(enum word word, uint32_t mark, uint32_t mask)
{
	uint32_t value;

	mx8_open_gate(MX8_SNVS_GATE);
	mmio_setbits_32(LPCR, LPCR_GPR_Z_DIS);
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

void mx8_keep_cause(enum cna_boot_cause cause)
{
	note_word =
		(note_word & ~CAUSE_MASK) | ((uint32_t)cause << CAUSE_SHIFT);
	(void)keep(NOTE, note_word);
}

int cna_keep_note(uint32_t note)
{
	bool is_kept;

	cna_port_lock();
	note_word = (note_word & ~CNA_NOTE_MASK) | (note & CNA_NOTE_MASK);
	is_kept = keep(NOTE, note_word);
	cna_port_unlock();
	return is_kept ? CNA_OK : CNA_E_AGAIN;
}

/* The SoC's own record is no help: WDOG_B makes each reset a power-on. */
void mx8_kept_setup(void)
{
	note_word |= recall(NOTE, NOTE_MARK, CAUSE_MASK | CNA_NOTE_MASK);
	if ((note_word & CAUSE_MASK) != 0U) {
		boot_cause = (note_word & CAUSE_MASK) >> CAUSE_SHIFT;
	}
	/* Until somebody asks for the next reset. */
	mx8_keep_cause(CNA_CAUSE_WATCHDOG);

	/* Locked before it starts, the RTC would stand until a power cut. */
	mmio_setbits_32(LPCR, SNVS_LPCR_SRTC_ENV);
	for (uint32_t i = 0U; i < RTC_START_TRIES; i++) {
		if ((mmio_read_32(LPCR) & SNVS_LPCR_SRTC_ENV) != 0U) {
			mmio_setbits_32(LPLR, LPLR_RTC_LOCK);
			break;
		}
	}
}

int cna_get_device(struct cna_device *device)
{
	static uint32_t agreed_seconds;

	mx8_open_gate(MX8_SNVS_GATE);
	/* A read can tear, so two must agree. If none do, the clock stands. */
	for (uint32_t i = 0U; i < RTC_READ_TRIES; i++) {
		uint32_t seconds = RTC_SECONDS();

		if (seconds == RTC_SECONDS()) {
			agreed_seconds = seconds;
			break;
		}
	}
	device->rtc_seconds = agreed_seconds;
	device->boot_cause = boot_cause;
	device->note = note_word & CNA_NOTE_MASK;
	mx8_secrets_describe(device);
	mx8_ethernet_describe(device);
	return CNA_OK;
}
