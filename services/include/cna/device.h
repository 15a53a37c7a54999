/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* What a sandboxed service may know of its chip, and what its store needs. */

#ifndef CNA_DEVICE_H
#define CNA_DEVICE_H

#include <cna/service.h>

#define CNA_DEVICE_VERSION 1U

/* The service's part of the eMMC's RPMB, in blocks of 256 bytes. */
#define CNA_STORE_FIRST_BLOCK 64U
#define CNA_STORE_BLOCKS      300U
#define CNA_RPMB_FRAME_SIZE   512U

#define CNA_NOTE_MASK 0xffffffU

/* With agent.store, UDP broadcasts to this port reach the service too. */
#define CNA_DISCOVERY_PORT 17230U

/* The numbers of every enum here are interfaces: add at the end only. */

enum cna_origin {
	CNA_ORIGIN_NONE,
	CNA_ORIGIN_DEVELOPMENT,
	CNA_ORIGIN_FUSES,
	CNA_ORIGIN_CAAM,
};

enum cna_boot_cause {
	CNA_CAUSE_UNKNOWN,
	CNA_CAUSE_POWER_ON,
	CNA_CAUSE_WATCHDOG, /* or any other reset that nobody asked for */
	CNA_CAUSE_LINUX,    /* or its boot loader */
	CNA_CAUSE_MONITOR,  /* for the service, a trial's end or the lease */
};

/* Why there is no secret. Only OPEN_PART and CAAM_OFF rule out a store. */
enum cna_obstacle {
	CNA_OBSTACLE_NONE,
	CNA_OBSTACLE_LOCKDOWN, /* the self-check missed what guards a secret */
	CNA_OBSTACLE_CAAM_FAILED,
	CNA_OBSTACLE_OPEN_PART, /* and no whole secret is fused */
	CNA_OBSTACLE_CAAM_OFF,	/* no lockdown.caam, and the fuses are blank */
	CNA_OBSTACLE_FUSES_DAMAGED, /* no lockdown.caam, and they are not */
};

struct cna_device {
	uint64_t serial;
	uint64_t rtc_seconds; /* runs through a reset, but not a power cut */
	uint32_t origin;      /* of the root secret: enum cna_origin */
	uint32_t boot_cause;  /* enum cna_boot_cause */
	uint32_t note;	      /* as last kept, or 0 after a power cut */
	uint32_t has_entropy; /* 1: CAAM's is in the seeds */
	uint8_t linux_mac[CNA_MAC_SIZE];
	uint16_t obstacle; /* enum cna_obstacle */
};

int cna_get_device(struct cna_device *device);

/* Keeps CNA_NOTE_MASK's bits through a reset. CNA_E_AGAIN: SNVS failed. */
int cna_keep_note(uint32_t note);

/*
 * Fills in the MAC of an RPMB frame: a write of one block of the service's
 * part, the card's answer to a read or a write there, or its answer with the
 * counter. CNA_E_DENIED for any other frame, and without a secret of the
 * device's own.
 */
int cna_rpmb_mac(uint8_t frame[CNA_RPMB_FRAME_SIZE]);

#endif /* CNA_DEVICE_H */
