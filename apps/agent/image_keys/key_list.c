/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <string.h>

#include <mbedtls/sha256.h>

#include "image_keys/key_list.h"

/* Where the RSAPublicKey starts. */
#define KEY_DER_INNER 24U

/* A SubjectPublicKeyInfo is this, the modulus, and the exponent. */
static const uint8_t der_head[] = {
	0x30, 0x82, 0,	  0,	0x30, 0x0d, 0x06, 0x09, 0x2a, 0x86, 0x48,
	0x86, 0xf7, 0x0d, 0x01, 0x01, 0x01, 0x05, 0x00, 0x03, 0x82, 0,
	0,    0x00, 0x30, 0x82, 0,    0,    0x02, 0x82, 0,    0,    0x00,
};
static const uint8_t der_exponent[] = { 0x02, 0x03, 0x01, 0x00, 0x01 };

_Static_assert(sizeof(der_head) + CNA_KEY_SIZE_MAX + sizeof(der_exponent) ==
		       KEY_DER_MAX,
	       "the largest key fits");

/* For the element whose length is at `at`, and which ends before `end`. */
static void put_length(uint8_t *der, size_t at, size_t end)
{
	size_t length = end - at - 2U;

	der[at] = (uint8_t)(length >> 8U);
	der[at + 1U] = (uint8_t)length;
}

size_t key_to_der(const struct added_key *key, uint8_t der[KEY_DER_MAX])
{
	const struct key_piece *modulus = &key->pieces[CNA_KEY_MODULUS];
	size_t modulus_end = sizeof(der_head) + modulus->size;
	size_t end = modulus_end + sizeof(der_exponent);

	(void)memcpy(der, der_head, sizeof(der_head));
	(void)memcpy(&der[sizeof(der_head)], modulus->bytes, modulus->size);
	(void)memcpy(&der[modulus_end], der_exponent, sizeof(der_exponent));
	put_length(der, 2U, end);
	put_length(der, KEY_DER_INNER - 3U, end);
	put_length(der, KEY_DER_INNER + 2U, end);
	put_length(der, KEY_DER_INNER + 6U, modulus_end);
	return end;
}

/* Only one encoding passes, so a key cannot come back under another name. */
bool key_from_der(struct added_key *key, const uint8_t *der, size_t size)
{
	size_t modulus_size = size - sizeof(der_head) - sizeof(der_exponent);
	struct key_piece *modulus = &key->pieces[CNA_KEY_MODULUS];
	uint8_t canonical[KEY_DER_MAX];
	uint8_t digest[32];

	if ((modulus_size > CNA_KEY_SIZE_MAX) ||
	    !cna_is_modulus(&der[sizeof(der_head)], (uint32_t)modulus_size)) {
		return false;
	}
	*modulus = (struct key_piece){ .size = (uint16_t)modulus_size };
	(void)memcpy(modulus->bytes, &der[sizeof(der_head)], modulus_size);
	if ((memcmp(der, canonical, key_to_der(key, canonical)) != 0) ||
	    (mbedtls_sha256(der, size, digest, 0) != 0)) {
		return false;
	}
	(void)memcpy(&key->name, digest, sizeof(key->name));
	return true;
}

bool key_is_among(const struct cna_key_name *name,
		  const struct cna_key_name *names, size_t count)
{
	for (size_t i = 0U; i < count; i++) {
		if (memcmp(name, &names[i], sizeof(*name)) == 0) {
			return true;
		}
	}
	return false;
}

bool key_list_has_endorser(const struct key_list *list,
			   const struct added_key *key)
{
	return key_is_among(&key->endorser, list->built_in,
			    list->built_in_count);
}

size_t key_list_size(const struct key_list *list)
{
	return offsetof(struct key_list, added) +
	       (list->added_count * sizeof(struct added_key));
}

bool key_list_load(struct key_list *list, const uint8_t *bytes, size_t size)
{
	if (size > sizeof(*list)) {
		return false;
	}
	(void)memset(list, 0, sizeof(*list));
	(void)memcpy(list, bytes, size);
	if ((list->version != KEY_LIST_VERSION) ||
	    (list->built_in_count > CNA_KEYS_BUILT_IN_MAX) ||
	    (list->revoked_count > CNA_KEYS_REVOKED_MAX) ||
	    (size != key_list_size(list))) {
		return false;
	}
	for (size_t i = 0U; i < list->added_count; i++) {
		const struct key_piece *pieces = list->added[i].pieces;

		if (!cna_is_key_size(pieces[CNA_KEY_MODULUS].size) ||
		    !cna_is_key_size(pieces[CNA_KEY_SIGNATURE].size)) {
			return false;
		}
	}
	return true;
}

size_t key_list_accepted(const struct key_list *list,
			 struct cna_key_name names[KEYS_ACCEPTED_MAX])
{
	size_t all = (size_t)list->built_in_count + list->added_count;
	size_t count = 0U;

	for (size_t i = 0U; (list->lost == 0U) && (i < all); i++) {
		const struct cna_key_name *name;

		if (i < list->built_in_count) {
			name = &list->built_in[i];
		} else {
			const struct added_key *key =
				&list->added[i - list->built_in_count];

			/* New firmware may have dropped it. */
			if (!key_list_has_endorser(list, key)) {
				continue;
			}
			name = &key->name;
		}
		if (!key_is_among(name, list->revoked, list->revoked_count) &&
		    !key_is_among(name, names, count)) {
			names[count++] = *name;
		}
	}
	return count;
}
