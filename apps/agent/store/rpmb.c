/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <string.h>

#include <mbedtls/constant_time.h>

#include "rpmb.h"
#include "seal.h"

/* Beside any result, once the counter is used up. Reads still work. */
#define RESULT_EXPIRED 0x80U

/* Its numbers are big-endian. */
struct frame {
	uint8_t stuff[196];
	uint8_t mac[32];
	uint8_t data[RPMB_BLOCK_SIZE];
	uint8_t nonce[RPMB_NONCE_SIZE];
	uint32_t counter;
	uint16_t address;
	uint16_t blocks;
	uint16_t result;
	uint16_t type;
};

_Static_assert(sizeof(struct frame) == CNA_RPMB_FRAME_SIZE,
	       "it has no padding");

void rpmb_ask(struct rpmb_access *access, uint8_t frame[CNA_RPMB_FRAME_SIZE])
{
	struct frame request = { .address = __builtin_bswap16(access->address),
				 .type = __builtin_bswap16(access->type) };

	if (access->type == RPMB_WRITE) {
		(void)memcpy(request.data, access->data, sizeof(request.data));
		request.counter = __builtin_bswap32(access->counter);
		request.blocks = __builtin_bswap16(1U);
		/* Without a MAC the card refuses it, which is counted. */
		(void)cna_rpmb_mac((uint8_t *)&request);
	} else {
		seal_new_nonce(access->nonce, sizeof(access->nonce));
		(void)memcpy(request.nonce, access->nonce,
			     sizeof(request.nonce));
	}
	(void)memcpy(frame, &request, sizeof(request));
}

static bool is_the_cards(const struct frame *answer)
{
	struct frame twin = *answer;

	return (cna_rpmb_mac((uint8_t *)&twin) == CNA_OK) &&
	       /* guard: store-answer-authentic */
	       (mbedtls_ct_memcmp(twin.mac, answer->mac, sizeof(twin.mac)) ==
		0);
}

static bool is_for(const struct rpmb_access *access, const struct frame *answer)
{
	if (__builtin_bswap16(answer->type) != (access->type << 8)) {
		return false;
	}
	/* guard: store-answer-address */
	if ((access->type != RPMB_COUNTER) &&
	    (__builtin_bswap16(answer->address) != access->address)) {
		return false;
	}
	if (access->type != RPMB_WRITE) {
		/* guard: store-answer-fresh */
		return memcmp(answer->nonce, access->nonce, RPMB_NONCE_SIZE) ==
		       0;
	}
	return (answer->result != 0U) ||
	       /* guard: store-write-counted */
	       (__builtin_bswap32(answer->counter) == access->counter + 1U);
}

enum rpmb_verdict rpmb_judge(struct rpmb_access *access,
			     const uint8_t frame[CNA_RPMB_FRAME_SIZE])
{
	uint32_t harmless = (access->type == RPMB_WRITE) ? 0U : RESULT_EXPIRED;
	struct frame answer;

	(void)memcpy(&answer, frame, sizeof(answer));
	if (!is_for(access, &answer) || !is_the_cards(&answer)) {
		return RPMB_UNTRUE;
	}
	/* guard: store-result-checked */
	if ((__builtin_bswap16(answer.result) & ~harmless) != 0U) {
		return RPMB_REFUSED;
	}
	if (access->type == RPMB_COUNTER) {
		access->counter = __builtin_bswap32(answer.counter);
	} else if (access->type == RPMB_READ) {
		(void)memcpy(access->data, answer.data, sizeof(access->data));
	}
	return RPMB_DONE;
}
