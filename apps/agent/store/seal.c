/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <stdlib.h>
#include <string.h>

#include <mbedtls/chachapoly.h>
#include <mbedtls/md.h>
#include <mbedtls/platform_util.h>
#include <mbedtls/sha256.h>

#include "random.h"
#include "seal.h"

#define SHA256_SIZE 32U

static mbedtls_chachapoly_context cipher;

static void insist(int result)
{
	if (result != 0) {
		abort();
	}
}

void seal_init(const uint8_t key_seed[CNA_SECRET_SIZE])
{
	static const uint8_t purpose[] = "cna store key v1";
	uint8_t key[SHA256_SIZE];

	insist(mbedtls_md_hmac(mbedtls_md_info_from_type(MBEDTLS_MD_SHA256),
			       key_seed, CNA_SECRET_SIZE, purpose,
			       sizeof(purpose) - 1U, key));
	mbedtls_chachapoly_init(&cipher);
	insist(mbedtls_chachapoly_setkey(&cipher, key));
	mbedtls_platform_zeroize(key, sizeof(key));
}

void seal_renew(struct seal *seal)
{
	/* guard: store-nonce-new */
	seal_new_nonce(seal->nonce, sizeof(seal->nonce));
}

void seal_close(struct seal *seal, uint32_t label, void *bytes, size_t size)
{
	/* guard: store-sealed */
	insist(mbedtls_chachapoly_encrypt_and_tag(
		&cipher, size, seal->nonce, (const uint8_t *)&label,
		sizeof(label), bytes, bytes, seal->tag));
}

bool seal_open(const struct seal *seal, uint32_t label, void *bytes,
	       size_t size)
{
	return mbedtls_chachapoly_auth_decrypt(
		       &cipher, size, seal->nonce, (const uint8_t *)&label,
		       sizeof(label), seal->tag, bytes, bytes) == 0;
}

digest_t seal_digest(const void *bytes, size_t size)
{
	uint8_t sha256[SHA256_SIZE];
	digest_t digest;

	insist(mbedtls_sha256(bytes, size, sha256, 0));
	(void)memcpy(&digest, sha256, sizeof(digest));
	return digest;
}

void seal_new_nonce(void *nonce, size_t size)
{
	insist(random_secret(NULL, nonce, size));
}
