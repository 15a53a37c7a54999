/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The boot loader's calls. docs/smc.md is their manual. */

#ifndef MX8_BOOT_CALLS_H
#define MX8_BOOT_CALLS_H

#include <stdbool.h>
#include <stdint.h>

#include <cna/monitor.h>

#define MX8_BOOT_VERSION  0xc2000110U /* -> x1 version, x2 enum mx8_secret */
#define MX8_BOOT_RPMB_KEY 0xc2000111U /* -> x1 to x4 */
#define MX8_BOOT_COUNT	  0xc2000112U /* x1 count, x2 and x3 the eMMC's CID */
#define MX8_BOOT_CLOSE	  0xc2000113U

/*
 * The calls for updates, with the types of cna/update.h. A boot makes them in
 * one of these orders, after MX8_BOOT_COUNT:
 *
 * Linux           REQUEST, REPORT (booting), CLOSE
 * No valid slot   REQUEST, HOLD
 * The hold        REQUEST, REPORT (holding), and for each upload POLL until it
 *                 is submitted, FETCH, REPORT (holding or installed)
 *
 * Without updates only REQUEST works. MX8_BOOT_CLOSE closes them all, and is
 * itself refused in a hold, which only a reset ends.
 */

/*
 * -> x1 1 if updates are on, x2 enum cna_update_request, x3 where secure memory
 * starts in a hold.
 *
 * The request stands until a report, so that a reset in between repeats it. A
 * hold stands until CNA_STAGE_INSTALLED, or until the service ends it.
 *
 * The staging area is CNA_IMAGE_MAX bytes at x3, aligned to its size, below the
 * carve-out. In a hold BL33 starts with x1 = that address and x2 = the rest of
 * DRAM, so it neither maps nor moves into either. In other boots it wipes what
 * it left below x3, since DRAM can outlast a reset.
 */
#define MX8_BOOT_REQUEST 0xc2000114U

/*
 * x1 the address of a struct cna_boot_report in the normal world's RAM, x2 its
 * size. Refused if a field is out of range, or the stage is out of turn:
 * BOOTING once, outside a hold; HOLDING at the start of a hold; HOLDING or
 * INSTALLED for a submitted upload. Refused too once a request awaits its
 * reset: the boot loader then waits for that reset. BOOTING with the running
 * slot in CNA_SLOT_TRIAL starts the trial's time, whose end is a plain reset.
 */
#define MX8_BOOT_REPORT 0xc2000115U

/* Resets into the hold, for CNA_HOLD_NO_VALID_SLOT. Returns only to refuse. */
#define MX8_BOOT_HOLD 0xc2000116U

/*
 * -> x1 the size of the submitted upload, or 0. Between polls the boot loader
 * waits in WFI, which the monitor's tick ends.
 */
#define MX8_BOOT_POLL 0xc2000117U

/*
 * Copies x3 bytes, at most MX8_BOOT_FETCH_MAX, from offset x2 of the submitted
 * upload to address x1 in the normal world's RAM, with cacheable accesses.
 */
#define MX8_BOOT_FETCH	   0xc2000118U
#define MX8_BOOT_FETCH_MAX 0x10000U

#define MX8_BOOT_CALLS_VERSION 1U
#define MX8_BOOT_RESULTS       4U

/* Returns an enum cna_result. After an error, nothing has changed. */
int mx8_boot_call(uint32_t function, const struct cna_smc_args *args,
		  uint64_t results[MX8_BOOT_RESULTS]);

#endif /* MX8_BOOT_CALLS_H */
