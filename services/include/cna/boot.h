/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * The boot loader's interface, for the monitor, U-Boot and the tools alike. The
 * numbers of every enum are part of it: add at the end only.
 */

#ifndef CNA_BOOT_H
#define CNA_BOOT_H

#include <stdint.h>

#define CNA_BOOT_CALLS_VERSION 1U
#define CNA_UPDATE_VERSION     1U

/* -> x1 version, x2 enum cna_secret, x3 CNA_CLOSED_* */
#define CNA_BOOT_VERSION  0xc2000110U
#define CNA_BOOT_RPMB_KEY 0xc2000111U /* -> x1 to x4 */
#define CNA_BOOT_COUNT	  0xc2000112U /* x1 count, x2 and x3 the eMMC's CID */
#define CNA_BOOT_CLOSE	  0xc2000113U

/* What Linux's device tree must not use, by the manifest's choice. */
#define CNA_CLOSED_PADS	    0x1U
#define CNA_CLOSED_WATCHDOG 0x2U
#define CNA_CLOSED_PLLS	    0x4U
#define CNA_CLOSED_MAC	    0x8U /* any address but linux.mac */
/* Set by every monitor that has CNA_BOOT_FUSES. */
#define CNA_CLOSED_FUSES    0x10U
#define CNA_CLOSED_CAAM	    0x40U
/* linux.mac is "device": the monitor has already weighed the fused address. */
#define CNA_CHOSEN_MAC	    0x80U
/* The agent awaits its store, so the boot loader is its courier. */
#define CNA_CLOSED_STORE    0x20U
/* The service is the agent, which answers the boot loader's messages. */
#define CNA_HAS_AGENT	    0x100U

/*
 * The public fuse words, by their numbers on the i.MX8MQ. The first of a pair
 * is in the low half.
 *
 * -> x1 the two of the unique ID, x2 the grades, x3 the two of the MAC address,
 * x4 the trusted MAC address, with the first lowest.
 */
#define CNA_BOOT_FUSES	0xc200011aU
#define CNA_FUSE_UID	1U
#define CNA_FUSE_GRADES 4U
#define CNA_FUSE_MAC	36U

/* x1 an offset in IOMUXC, x2 its value. It is harmless, so it never closes. */
#define CNA_BOOT_SET_PAD 0xc2000119U

/*
 * The calls for updates. A boot makes them in one of these orders, after
 * CNA_BOOT_COUNT:
 *
 * Linux           REQUEST, REPORT (booting), CLOSE
 * No valid slot   REQUEST, HOLD
 * The hold        REQUEST, REPORT (holding), and for each upload POLL until it
 *                 is submitted, FETCH, REPORT (holding or installed)
 *
 * Without updates only REQUEST works. CNA_BOOT_CLOSE closes them all, and is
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
#define CNA_BOOT_REQUEST 0xc2000114U

/*
 * x1 the address of a struct cna_boot_report in the normal world's RAM, x2 its
 * size. Refused if a number is out of range, or the stage is out of turn:
 * BOOTING once, outside a hold; HOLDING at the start of a hold; HOLDING or
 * INSTALLED for a submitted upload. Refused too once a request awaits its
 * reset: the boot loader then waits for that reset. BOOTING with the running
 * slot in CNA_SLOT_TRIAL, or with CNA_REPORT_FIRMWARE, starts the trial's time,
 * whose end is a plain reset. If SPL has started the watchdog, as it does for a
 * firmware on trial, the first report is due within that time too.
 */
#define CNA_BOOT_REPORT 0xc2000115U

/* Resets into the hold, for CNA_HOLD_NO_VALID_SLOT. Returns only to refuse. */
#define CNA_BOOT_HOLD 0xc2000116U

/*
 * -> x1 the size of the submitted upload, or 0. Between polls the boot loader
 * waits in WFI, which the monitor's tick ends.
 */
#define CNA_BOOT_POLL 0xc2000117U

/*
 * Copies x3 bytes, at most CNA_FETCH_MAX, from offset x2 of the submitted
 * upload to address x1 in the normal world's RAM, with cacheable accesses.
 */
#define CNA_BOOT_FETCH 0xc2000118U

#define CNA_FETCH_MAX	    0x10000U
#define CNA_IMAGE_MAX	    0x4000000U /* 64 MiB */
#define CNA_DIGEST_SIZE	    32U	       /* SHA-256 */
#define CNA_BOARD_NAME_SIZE 32U	       /* with the final zero */
#define CNA_REASON_SIZE	    96U	       /* likewise */

#define CNA_SLOTS     2U /* A is 0, B is 1 */
#define CNA_SLOT_NONE CNA_SLOTS

enum cna_secret {
	CNA_SECRET_NONE,
	CNA_SECRET_DEVELOPMENT,
	CNA_SECRET_FUSED, /* or from CAAM */
};

/* What the monitor asks of the boot loader, across a reset. */
enum cna_update_request {
	CNA_REQUEST_NONE, /* boot what the record says */
	CNA_REQUEST_HOLD,
	CNA_REQUEST_CONFIRM,
	CNA_REQUEST_REVERT,
};

enum cna_slot_state {
	CNA_SLOT_EMPTY,
	CNA_SLOT_CONFIRMED,
	CNA_SLOT_TRIAL,	 /* installed, or running unconfirmed */
	CNA_SLOT_FAILED, /* its trial ended unconfirmed, or it is damaged */
	CNA_SLOT_SPARE,	 /* confirmed once, and since replaced */
};

/*
 * What last happened. In the HTTP interface a code is its name here, in lower
 * case and without the prefix.
 */
enum cna_update_code {
	CNA_CODE_NONE,
	/* As the operator asked: "ok" is true for these three. */
	CNA_CODE_INSTALLED,
	CNA_CODE_CONFIRMED,
	CNA_CODE_REVERTED,
	/* An upload was refused, and nothing was written. */
	CNA_CODE_UNSIGNED,
	CNA_CODE_ALTERED,   /* changed since it was signed */
	CNA_CODE_WRONG_KEY, /* signed by a key that the device lacks */
	CNA_CODE_TRUNCATED,
	CNA_CODE_OVERSIZED,
	CNA_CODE_OLDER, /* its security version is below the minimum */
	CNA_CODE_OTHER_BOARD,
	CNA_CODE_MALFORMED, /* not a FIT in CNA's format */
	/* The device is at fault. */
	CNA_CODE_STORAGE_FAILED, /* a slot could not be written or read back */
	CNA_CODE_RECORD_FAILED,	 /* nor could the record */
	CNA_CODE_NO_KEY,	 /* the boot loader has no public key */
	/* The boot loader fell back, or found nothing to fall back to. */
	CNA_CODE_NOT_CONFIRMED, /* a reset ended the trial */
	CNA_CODE_SLOT_DAMAGED,	/* a slot no longer holds its image */
	CNA_CODES
};

struct cna_slot {
	uint32_t state; /* enum cna_slot_state */
	uint32_t security_version;
	uint32_t size; /* 0: the version and the digest are unknown */
	uint32_t reserved;
	uint8_t sha256[CNA_DIGEST_SIZE]; /* of the whole FIT */
};

enum cna_boot_stage {
	CNA_STAGE_BOOTING,   /* running_slot starts now */
	CNA_STAGE_HOLDING,   /* waiting for an upload, or for another */
	CNA_STAGE_INSTALLED, /* the upload is in its slot and in the record */
};

/* It fell back, so the monitor quarantines Linux before Linux starts. */
#define CNA_REPORT_QUARANTINE  0x1U
/* The eMMC did not take its write protection, or its boot lock. */
#define CNA_REPORT_UNPROTECTED 0x2U
/* Those two. Its value is released, so later flags are not in it. */
#define CNA_REPORT_FLAGS       0x3U
/* The firmware is on trial, whether or not Linux is. */
#define CNA_REPORT_FIRMWARE    0x4U

/* The boot loader's summary of its record. Services get printable ASCII. */
struct cna_boot_report {
	uint32_t version;      /* CNA_UPDATE_VERSION */
	uint32_t stage;	       /* enum cna_boot_stage */
	uint32_t flags;	       /* CNA_REPORT_* */
	uint32_t running_slot; /* CNA_SLOT_NONE unless CNA_STAGE_BOOTING */
	uint32_t minimum_version;
	uint32_t code; /* enum cna_update_code */
	struct cna_slot slots[CNA_SLOTS];
	char board[CNA_BOARD_NAME_SIZE]; /* the name that images must carry */
	char reason[CNA_REASON_SIZE];	 /* the code, for people */
};

/*
 * Linux's GPU, VPU, PCIe and MIPI: docs/reference/devices.md.
 *
 * x1 a page of the normal world's RAM -> x1 the version, or 0 if none are
 * offered. With x1 = 0 it answers the SCMI message in the page last named. That
 * is Linux's call, so it never closes.
 */
#define CNA_BOOT_DEVICES    0xc200011bU
#define CNA_DEVICES_VERSION 1U
/* Where SCMI's channel is in that page. Before it is a copy of the GPRs. */
#define CNA_DEVICES_CHANNEL 0x100U

#endif /* CNA_BOOT_H */
