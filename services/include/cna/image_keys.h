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

#include <stdint.h>

#define CNA_TOPIC_IMAGE_KEYS   2U
#define CNA_IMAGE_KEYS_VERSION 1U

#define CNA_KEYS_BUILT_IN_MAX 4U
#define CNA_KEYS_ADDED_MAX    4U
#define CNA_KEYS_REVOKED_MAX  32U
/* An RSAPublicKey (RFC 8017) of 4,096 bits, in DER, and padding. */
#define CNA_KEY_SIZE_MAX      528U

/* The start of the SHA-256 of the key's SubjectPublicKeyInfo, in DER. */
struct cna_key_name {
	uint8_t bytes[8];
};

struct cna_keys_question {
	uint8_t topic;
	uint8_t version;
	uint8_t index; /* of the added key to send */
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
	uint16_t key_size; /* 0: there is none at that index */
	struct cna_key_name revoked[CNA_KEYS_REVOKED_MAX];
	struct cna_key_name key_name;
	uint8_t key[CNA_KEY_SIZE_MAX];
};

#endif /* CNA_IMAGE_KEYS_H */
