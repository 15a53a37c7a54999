/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * The boot loader asks the agent which keys may sign an upload. These are
 * messages of the channel, and little-endian: docs/reference/image-keys.md.
 */

#ifndef CNA_IMAGE_KEYS_H
#define CNA_IMAGE_KEYS_H

#include <stdbool.h>
#include <stdint.h>

#define CNA_TOPIC_IMAGE_KEYS   2U
#define CNA_IMAGE_KEYS_VERSION 1U

#define CNA_KEYS_BUILT_IN_MAX 4U
#define CNA_KEYS_ADDED_MAX    4U
#define CNA_KEYS_REVOKED_MAX  32U
/* Of a modulus or a signature, which are big-endian. */
#define CNA_KEY_SIZE_MAX      512U

/*
 * An added key's endorsement is a built-in key's signature, by PKCS #1 v1.5
 * with SHA-256, over this text and then the modulus. What is signed of a FIT
 * starts with a zero byte, so neither can pass for the other.
 */
#define CNA_KEY_ENDORSEMENT "CNA image key endorsement, version 1\n"

static inline bool cna_is_key_size(uint32_t size)
{
	return (size == 256U) || (size == 384U) || (size == CNA_KEY_SIZE_MAX);
}

/* An added key is only this: its exponent is 65537. */
static inline bool cna_is_modulus(const uint8_t *bytes, uint32_t size)
{
	return cna_is_key_size(size) && (bytes[0] >= 0x80U) &&
	       ((bytes[size - 1U] % 2U) != 0U);
}

/* The start of the SHA-256 of the key's SubjectPublicKeyInfo, in DER. */
struct cna_key_name {
	uint8_t bytes[8];
};

/* One message cannot hold both. */
enum cna_key_piece {
	CNA_KEY_MODULUS,
	CNA_KEY_SIGNATURE,
	CNA_KEY_PIECES
};

struct cna_keys_question {
	uint8_t topic;
	uint8_t version;
	uint8_t index; /* CNA_KEY_PIECES * the added key's, + the piece */
	uint8_t built_in_count;
	uint32_t id;
	struct cna_key_name built_in[CNA_KEYS_BUILT_IN_MAX];
};

enum cna_keys_state {
	CNA_KEYS_LOST, /* so a revocation may be missing */
	CNA_KEYS_UNSTORED,
	CNA_KEYS_STORED, /* only then does the answer list any */
};

struct cna_keys_answer {
	uint8_t topic;
	uint8_t version;
	uint8_t state; /* enum cna_keys_state */
	uint8_t reserved;
	uint32_t id;	   /* the question's */
	uint32_t revision; /* differs after each change */
	uint8_t revoked_count;
	uint8_t added_count;
	uint16_t piece_size; /* 0: there is none at that index */
	struct cna_key_name revoked[CNA_KEYS_REVOKED_MAX];
	struct cna_key_name key_name;
	uint8_t piece[CNA_KEY_SIZE_MAX];
};

#endif /* CNA_IMAGE_KEYS_H */
