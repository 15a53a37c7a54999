/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <mbedtls/oid.h>
#include <mbedtls/platform_util.h>

#include "der.h"
#include "identity.h"
#include "random.h"
#include "tls_heap.h"

#define CURVE	       MBEDTLS_ECP_DP_SECP256R1
#define KEY_SIZE       32U
/* It stays in the heap's shared part, beside the CAs and a chain on offer. */
#define CHAIN_HEAP_MAX (16U * 1024U)

static mbedtls_pk_context device_key;
static mbedtls_x509_crt presented;

/* d = (seed mod (n - 1)) + 1, as cna.device_key has it. */
static bool derive_scalar(uint8_t scalar[KEY_SIZE], const uint8_t *seed)
{
	mbedtls_ecp_group group;
	mbedtls_mpi modulus;
	mbedtls_mpi d;
	bool done;

	mbedtls_ecp_group_init(&group);
	mbedtls_mpi_init(&modulus);
	mbedtls_mpi_init(&d);
	done = (mbedtls_ecp_group_load(&group, CURVE) == 0) &&
	       (mbedtls_mpi_sub_int(&modulus, &group.N, 1) == 0) &&
	       (mbedtls_mpi_read_binary(&d, seed, CNA_SECRET_SIZE) == 0) &&
	       (mbedtls_mpi_mod_mpi(&d, &d, &modulus) == 0) &&
	       (mbedtls_mpi_add_int(&d, &d, 1) == 0) &&
	       (mbedtls_mpi_write_binary(&d, scalar, KEY_SIZE) == 0);
	mbedtls_mpi_free(&d);
	mbedtls_mpi_free(&modulus);
	mbedtls_ecp_group_free(&group);
	return done;
}

static bool derive_key(mbedtls_pk_context *key, const uint8_t *seed)
{
	const mbedtls_pk_info_t *type =
		mbedtls_pk_info_from_type(MBEDTLS_PK_ECKEY);
	uint8_t scalar[KEY_SIZE];
	bool done;

	mbedtls_pk_init(key);
	done = derive_scalar(scalar, seed) &&
	       (mbedtls_pk_setup(key, type) == 0) &&
	       (mbedtls_ecp_read_key(CURVE, mbedtls_pk_ec(*key), scalar,
				     sizeof(scalar)) == 0) &&
	       (mbedtls_ecp_keypair_calc_public(mbedtls_pk_ec(*key),
						random_secret, NULL) == 0);
	mbedtls_platform_zeroize(scalar, sizeof(scalar));
	return done;
}

mbedtls_pk_context *identity_key(void)
{
	return &device_key;
}

const mbedtls_x509_crt *identity_chain(void)
{
	return (presented.raw.len != 0U) ? &presented : NULL;
}

static const char *objection_to(const mbedtls_x509_crt *chain)
{
	unsigned int count = 0U;

	for (const mbedtls_x509_crt *at = chain; at != NULL; at = at->next) {
		count++;
	}
	if (count > IDENTITY_CHAIN_LENGTH_MAX) {
		return "the chain has too many certificates";
	}
	if (mbedtls_pk_check_pair(&chain->pk, &device_key, random_secret,
				  NULL) != 0) {
		return "the certificate is not for this device's key";
	}
	/* Mbed TLS would not show it to anyone. */
	if ((mbedtls_x509_crt_check_key_usage(
		     chain, MBEDTLS_X509_KU_DIGITAL_SIGNATURE) != 0) ||
	    (mbedtls_x509_crt_check_extended_key_usage(
		     chain, MBEDTLS_OID_SERVER_AUTH,
		     MBEDTLS_OID_SIZE(MBEDTLS_OID_SERVER_AUTH)) != 0)) {
		return "the certificate does not allow digitalSignature and serverAuth";
	}
	return NULL;
}

/*
 * A handshake holds only the address of `presented`, and copies the chain in
 * one step. The key never changes, so either chain suits it.
 */
static const char *present(struct der der, size_t heap_max)
{
	static struct tls_account account;
	size_t before = account.used;
	mbedtls_x509_crt chain;
	const char *objection;

	if (der.size > IDENTITY_CHAIN_SIZE_MAX) {
		return "the chain is too large";
	}
	tls_heap_charge(&account);
	if (der_parse(&chain, der, true) != 0) {
		objection = "it is not a certificate that the agent can read";
	} else if (account.used - before > heap_max) {
		objection =
			"it takes too much memory: give it fewer names or extensions";
	} else {
		objection = objection_to(&chain);
	}
	tls_heap_charge(NULL);
	if (objection != NULL) {
		mbedtls_x509_crt_free(&chain);
		return objection;
	}
	mbedtls_x509_crt_free(&presented);
	presented = chain;
	return NULL;
}

const char *identity_present(struct der der)
{
	return present(der, CHAIN_HEAP_MAX);
}

/* To refuse the firmware's own chain would leave nobody a way in. */
bool identity_configure(mbedtls_ssl_config *config,
			const struct settings *settings,
			const uint8_t key_seed[CNA_SECRET_SIZE])
{
	return derive_key(&device_key, key_seed) &&
	       (mbedtls_ssl_conf_own_cert(config, &presented, &device_key) ==
		0) &&
	       ((settings->certificate.size == 0U) ||
		(present(settings->certificate, SIZE_MAX) == NULL));
}
