/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The image keys, as they are stored: docs/reference/formats.md. No I/O. */

#ifndef KEY_LIST_H
#define KEY_LIST_H

#include <stdbool.h>
#include <stddef.h>

#include <cna/image_keys.h>

#define KEY_LIST_VERSION 1U
#define KEY_MODULUS_MAX	 512U
/* Of a SubjectPublicKeyInfo, and where its RSAPublicKey starts. */
#define KEY_DER_MAX	 (KEY_MODULUS_MAX + 38U)
#define KEY_DER_INNER	 24U

/* Its exponent is 65537. */
struct added_key {
	struct cna_key_name name;
	uint16_t size;
	uint8_t modulus[KEY_MODULUS_MAX];
};

/* What is unused holds zeros, so that equal lists have equal bytes. */
struct key_list {
	uint8_t version;
	uint8_t lost;
	uint8_t built_in_count;
	uint8_t revoked_count;
	uint8_t added_count;
	uint8_t reserved[3];
	uint32_t revision;
	struct cna_key_name built_in[CNA_KEYS_BUILT_IN_MAX];
	struct cna_key_name revoked[CNA_KEYS_REVOKED_MAX];
	struct added_key added[CNA_KEYS_ADDED_MAX];
};

/* Both are of a SubjectPublicKeyInfo. False if U-Boot cannot use that key. */
bool key_from_der(struct added_key *key, const uint8_t *der, size_t size);
size_t key_to_der(const struct added_key *key, uint8_t der[KEY_DER_MAX]);

bool key_is_among(const struct cna_key_name *name,
		  const struct cna_key_name *names, size_t count);

/* Without the unused places for added keys. */
size_t key_list_size(const struct key_list *list);
/* False unless the bytes are a list of this version. */
bool key_list_load(struct key_list *list, const uint8_t *bytes, size_t size);

#define KEYS_ACCEPTED_MAX (CNA_KEYS_BUILT_IN_MAX + CNA_KEYS_ADDED_MAX)

/* The keys that may sign an upload. Returns how many. */
size_t key_list_accepted(const struct key_list *list,
			 struct cna_key_name names[KEYS_ACCEPTED_MAX]);

#endif /* KEY_LIST_H */
