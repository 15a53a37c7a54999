/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The part of cna/update.h that needs the monitor. The SDK has the rest. */

#ifndef CNA_UPDATE_CALLS_H
#define CNA_UPDATE_CALLS_H

#include <cna/boot.h>
#include <cna/manage_calls.h>

#define CNA_REQUEST_GRACE_US 3000000U

/* The numbers of every enum here are interfaces: add at the end only. */

enum cna_update_state {
	CNA_UPDATE_OFF,	       /* the manifest has no update.enabled */
	CNA_UPDATE_STARTING,   /* the boot loader has not reported yet */
	CNA_UPDATE_RUNNING,    /* a confirmed system */
	CNA_UPDATE_TRIAL,      /* an unconfirmed one, until trial_ends_us */
	CNA_UPDATE_HOLD,       /* no Linux: an upload is welcome */
	CNA_UPDATE_INSTALLING, /* the boot loader has the upload */
	CNA_UPDATE_INSTALLED,  /* the next boot is its trial */
	CNA_UPDATE_RESETTING,  /* a request awaits its reset */
};

enum cna_hold_reason {
	CNA_HOLD_NONE,
	CNA_HOLD_REQUESTED,
	CNA_HOLD_NO_VALID_SLOT,
	CNA_HOLD_LEASE,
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

/* Starts update.lease_seconds again. CNA_E_DENIED if there is no lease. */
int cna_update_renew_lease(void);

/*
 * For the SDK. As cna_update_get_status(), but the report's texts are
 * unchecked, and of an upload it knows only the size, once handed over.
 */
int cna_read_update(struct cna_update_status *status);

/*
 * For the SDK. Gives the boot loader the first 1 to CNA_IMAGE_MAX bytes of the
 * staging area. CNA_E_DENIED outside CNA_UPDATE_HOLD, else CNA_E_INVALID for
 * another size.
 */
int cna_hand_over(uint64_t size);

#endif /* CNA_UPDATE_CALLS_H */
