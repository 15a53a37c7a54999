/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * The calls with which a trusted service replaces Linux. The monitor keeps the
 * state and the upload, so both outlast a restart of the service. The boot
 * loader does the rest: docs/boot.md.
 */

#ifndef CNA_UPDATE_H
#define CNA_UPDATE_H

#include <cna/manage.h>

#define CNA_UPDATE_VERSION 1U

#define CNA_IMAGE_MAX	     0x4000000U /* 64 MiB */
#define CNA_UPDATE_WRITE_MAX 0x4000U	/* bytes in one cna_update_write() */
#define CNA_DIGEST_SIZE	     32U	/* SHA-256 */
#define CNA_BOARD_NAME_SIZE  32U	/* with the final zero */
#define CNA_REASON_SIZE	     96U	/* likewise */

#define CNA_REQUEST_GRACE_US 3000000U

#define CNA_SLOTS     2U /* A is 0, B is 1 */
#define CNA_SLOT_NONE CNA_SLOTS

/* The numbers of every enum here are interfaces: add at the end only. */

enum cna_update_state {
	CNA_UPDATE_OFF,	       /* built without update.public_key */
	CNA_UPDATE_STARTING,   /* the boot loader has not reported yet */
	CNA_UPDATE_RUNNING,    /* a confirmed system */
	CNA_UPDATE_TRIAL,      /* an unconfirmed one, until trial_ends_us */
	CNA_UPDATE_HOLD,       /* no Linux: an upload is welcome */
	CNA_UPDATE_INSTALLING, /* the boot loader has the upload */
	CNA_UPDATE_INSTALLED,  /* the next boot is its trial */
	CNA_UPDATE_RESETTING,  /* a request awaits its reset */
};

/* What the monitor asks of the boot loader, across a reset. */
enum cna_update_request {
	CNA_REQUEST_NONE, /* boot what the record says */
	CNA_REQUEST_HOLD,
	CNA_REQUEST_CONFIRM,
	CNA_REQUEST_REVERT,
};

enum cna_hold_reason {
	CNA_HOLD_NONE,
	CNA_HOLD_REQUESTED,
	CNA_HOLD_NO_VALID_SLOT,
	CNA_HOLD_LEASE,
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
#define CNA_REPORT_FLAGS       0x3U

/* The boot loader's summary of its record. The texts are printable ASCII. */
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

struct cna_upload {
	uint32_t size;	   /* 0: there is none */
	uint32_t received; /* from the start, without a gap */
	/* What its sender calls it, or zeros. Nothing checks it. */
	uint8_t sha256[CNA_DIGEST_SIZE];
};

struct cna_update_status {
	uint32_t state;		/* enum cna_update_state */
	uint32_t hold_reason;	/* enum cna_hold_reason */
	uint64_t trial_ends_us; /* or CNA_NEVER */
	uint64_t lease_ends_us; /* or CNA_NEVER */
	struct cna_upload upload;
	/* Until the first report: zeros, and CNA_SLOT_NONE. */
	struct cna_boot_report report;
};

/* Works in every state. With CNA_UPDATE_OFF the others give CNA_E_DENIED. */
int cna_update_get_status(struct cna_update_status *status);

/*
 * Leaves an enum cna_update_request for the boot loader, where any reset finds
 * it and Linux cannot reach it. Linux runs no more. Answer the operator, then
 * call cna_reset_board(). The monitor does so itself after
 * CNA_REQUEST_GRACE_US, or at once if Linux keeps it from storing the request.
 *
 * HOLD     in any state. Every hold also quarantines Linux, without an end.
 * NONE     in HOLD or INSTALLED: leaves the hold.
 * CONFIRM  in TRIAL.
 * REVERT   in TRIAL, HOLD or INSTALLED: drops a trial, started or not.
 *
 * CNA_E_DENIED in another state, and CNA_E_INVALID for an unknown request.
 */
int cna_update_request(uint32_t request);

/*
 * The next three give CNA_E_DENIED outside CNA_UPDATE_HOLD.
 *
 * Drops any earlier upload and starts one of 1 to CNA_IMAGE_MAX bytes, or gives
 * CNA_E_INVALID and keeps the earlier one.
 */
int cna_update_begin(uint32_t size, const uint8_t sha256[CNA_DIGEST_SIZE]);

/*
 * Copies up to CNA_UPDATE_WRITE_MAX bytes into the staging area, and sets
 * `received` to offset + length. CNA_E_INVALID: there is no upload, the offset
 * is past `received`, or the end is past `size`.
 */
int cna_update_write(uint32_t offset, const void *data, uint32_t length);

/*
 * Hands a whole upload to the boot loader, or gives CNA_E_INVALID. The state is
 * then INSTALLING until the boot loader reports, which drops the upload:
 * INSTALLED, or HOLD with the refusal in the report.
 */
int cna_update_submit(void);

/* Starts update.lease_seconds again. CNA_E_DENIED if there is no lease. */
int cna_update_renew_lease(void);

#endif /* CNA_UPDATE_H */
