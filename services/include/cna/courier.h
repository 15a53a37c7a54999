/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Between the agent and a courier, who carries the store's frames to the eMMC's
 * RPMB and holds no key: U-Boot, or Linux's cna-store. These are messages of
 * the channel. docs/reference/store.md has the protocol.
 */

#ifndef CNA_COURIER_H
#define CNA_COURIER_H

#include <stdint.h>

#define CNA_TOPIC_STORE	       1U
#define CNA_COURIER_VERSION    1U
#define CNA_COURIER_FRAME_SIZE 512U

enum cna_courier_kind {
	/* From the courier. HELLO is answered with CARRY or IDLE. */
	CNA_COURIER_HELLO,  /* at its start, and after each second of silence */
	CNA_COURIER_ANSWER, /* with the card's frame, and the CARRY's id */
	CNA_COURIER_FAILED, /* the card gave none; with the CARRY's id */
	CNA_COURIER_BYE,    /* the agent then sends nothing until a HELLO */
	/* From the agent, at any time between a HELLO and a BYE. */
	CNA_COURIER_CARRY, /* with a frame; of a write, read the result too */
	CNA_COURIER_IDLE,  /* the stored policy is in force: nothing to carry */
};

/* Little-endian. Only CARRY and ANSWER have the frame. */
struct cna_courier_message {
	uint8_t topic;
	uint8_t version;
	uint8_t kind; /* enum cna_courier_kind */
	uint8_t reserved;
	uint32_t id;
	uint8_t frame[CNA_COURIER_FRAME_SIZE];
};

#define CNA_COURIER_HEAD_SIZE 8U

#endif /* CNA_COURIER_H */
