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
/* Of a SubjectPublicKeyInfo. */
#define KEY_DER_MAX	 (CNA_KEY_SIZE_MAX + 38U)

struct key_piece {
	uint16_t size;
	uint8_t bytes[CNA_KEY_SIZE_MAX];
};

/* Only U-Boot has the endorser's key, and so can check the signature. */
struct added_key {
	struct cna_key_name name;
	struct cna_key_name endorser;
	struct key_piece pieces[CNA_KEY_PIECES];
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

/* Whether the key that is said to have endorsed it is built in. */
bool key_list_has_endorser(const struct key_list *list,
			   const struct added_key *key);

/* Without the unused places for added keys. */
size_t key_list_size(const struct key_list *list);
/* False unless the bytes are a list of this version. */
bool key_list_load(struct key_list *list, const uint8_t *bytes, size_t size);

#define KEYS_ACCEPTED_MAX (CNA_KEYS_BUILT_IN_MAX + CNA_KEYS_ADDED_MAX)

/* The keys that may sign an upload. Returns how many. */
size_t key_list_accepted(const struct key_list *list,
			 struct cna_key_name names[KEYS_ACCEPTED_MAX]);

#endif /* KEY_LIST_H */
