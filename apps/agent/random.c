/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <string.h>

#include <mbedtls/hmac_drbg.h>
#include <psa/crypto.h>

#include "random.h"

static mbedtls_hmac_drbg_context drbg;
static bool seeded;

static void insist(int result)
{
	if (result != 0) {
		abort();
	}
}

void random_init(void)
{
	const struct cna_endpoint self = cna_get_endpoint();
	uint64_t start[2] = { cna_now_us(), 0U };

	(void)memcpy(&start[1], self.mac, sizeof(self.mac));
	mbedtls_hmac_drbg_init(&drbg);
	insist(mbedtls_hmac_drbg_seed_buf(
		&drbg, mbedtls_md_info_from_type(MBEDTLS_MD_SHA256),
		(const uint8_t *)start, sizeof(start)));
}

void random_add_seed(const uint8_t seed[CNA_SECRET_SIZE])
{
	insist(mbedtls_hmac_drbg_update(&drbg, seed, CNA_SECRET_SIZE));
	seeded = true;
}

uint32_t random_u32(void)
{
	uint32_t value;

	insist(mbedtls_hmac_drbg_random(&drbg, (uint8_t *)&value,
					sizeof(value)));
	return value;
}

int random_secret(void *unused, unsigned char *bytes, size_t size)
{
	(void)unused;
	if (!seeded) {
		return MBEDTLS_ERR_HMAC_DRBG_ENTROPY_SOURCE_FAILED;
	}
	return mbedtls_hmac_drbg_random(&drbg, bytes, size);
}

psa_status_t
mbedtls_psa_external_get_random(mbedtls_psa_external_random_context_t *context,
				uint8_t *output, size_t output_size,
				size_t *output_length)
{
	if (random_secret(context, output, output_size) != 0) {
		return PSA_ERROR_INSUFFICIENT_ENTROPY;
	}
	*output_length = output_size;
	return PSA_SUCCESS;
}
