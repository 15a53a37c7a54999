/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The frames of one access to the RPMB, as U-Boot's rpmb.c has them. */

#ifndef RPMB_H
#define RPMB_H

#include <cna/device.h>

#define RPMB_BLOCK_SIZE 256U
#define RPMB_NONCE_SIZE 16U

enum rpmb_type {
	RPMB_COUNTER = 2,
	RPMB_WRITE,
	RPMB_READ,
};

struct rpmb_access {
	enum rpmb_type type;
	uint16_t address;
	uint32_t counter;
	uint8_t data[RPMB_BLOCK_SIZE];
	uint8_t nonce[RPMB_NONCE_SIZE];
};

enum rpmb_verdict {
	RPMB_DONE,
	RPMB_REFUSED, /* by the card, though perhaps not just now */
	RPMB_UNTRUE,  /* not the card's, or not for this access */
};

/* Gives the access its nonce. */
void rpmb_ask(struct rpmb_access *access, uint8_t frame[CNA_RPMB_FRAME_SIZE]);

/*
 * If it is done, the access gains the counter or the data that it asked for. A
 * write that is done put some block at that address: only a read tells which.
 */
enum rpmb_verdict rpmb_judge(struct rpmb_access *access,
			     const uint8_t frame[CNA_RPMB_FRAME_SIZE]);

#endif /* RPMB_H */
