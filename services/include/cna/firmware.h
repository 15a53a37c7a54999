/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * The boot loader tells the agent about the firmware. These are messages of the
 * channel, and little-endian: docs/internals/firmware-updates.md.
 */

#ifndef CNA_FIRMWARE_H
#define CNA_FIRMWARE_H

#include <cna/boot.h>
#include <cna/image_keys.h>

#define CNA_TOPIC_FIRMWARE	    3U
#define CNA_FIRMWARE_REPORT_VERSION 1U

#define CNA_FIRMWARE_MAX       0x380000U /* 3.5 MiB */
#define CNA_FIRMWARE_KEYS_MAX  4U
#define CNA_FIRMWARE_NAME_SIZE 32U /* with the final zero */

/* After slots A and B: the firmware that was flashed. */
#define CNA_FIRMWARE_RECOVERY CNA_SLOTS

/* It takes firmware updates. If not, only the running firmware is described. */
#define CNA_FIRMWARE_UPDATES	0x1U
#define CNA_FIRMWARE_ON_TRIAL	0x2U
/* It is below the minimum version, so it boots no Linux. */
#define CNA_FIRMWARE_HOLDS_ONLY 0x4U

/* Once in each boot, and in a hold before and after each upload is checked. */
struct cna_firmware_report {
	uint8_t topic;
	uint8_t version;
	uint8_t running; /* a slot, or CNA_FIRMWARE_RECOVERY */
	uint8_t flags;	 /* CNA_FIRMWARE_* */
	uint32_t id;
	/* The running firmware. A digest of zeros is unknown. */
	char name[CNA_FIRMWARE_NAME_SIZE]; /* its version, for people */
	uint8_t sha256[CNA_DIGEST_SIZE];
	uint32_t security_version;

	uint32_t minimum_version;
	uint32_t recovery_version; /* a security version too */
	uint32_t key_count;
	struct cna_key_name keys[CNA_FIRMWARE_KEYS_MAX]; /* not revoked */
	struct cna_slot slots[CNA_SLOTS];
	uint32_t code; /* enum cna_update_code */
	char reason[CNA_REASON_SIZE];
};

struct cna_firmware_answer {
	uint8_t topic;
	uint8_t version;
	/* 1 if an admin sent all of the submitted upload, as a firmware. */
	uint8_t upload_is_firmware;
	uint8_t reserved;
	uint32_t id; /* the report's */
};

#endif /* CNA_FIRMWARE_H */
