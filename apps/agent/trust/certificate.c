/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <string.h>

#include <mbedtls/oid.h>
#include <mbedtls/sha256.h>

#include "api/span.h"
#include "certificate.h"

#define URI_TAG                          \
	(MBEDTLS_ASN1_CONTEXT_SPECIFIC | \
	 MBEDTLS_X509_SAN_UNIFORM_RESOURCE_IDENTIFIER)
#define SCHEME		   "cna:"
#define ROLE_PATH	   "role:"
#define RSA_EXPONENT_BYTES 4U
#define DAYS_TO_1970	   719468U /* from March of the year 0 */

void certificate_name(const mbedtls_x509_crt *certificate,
		      char name[CALLER_NAME_SIZE])
{
	mbedtls_x509_buf last = { 0 };
	size_t i;

	for (const mbedtls_x509_name *part = &certificate->subject;
	     part != NULL; part = part->next) {
		if (MBEDTLS_OID_CMP(MBEDTLS_OID_AT_CN, &part->oid) == 0) {
			last = part->val;
		}
	}
	for (i = 0U; (i < last.len) && (i < CALLER_NAME_SIZE - 1U); i++) {
		uint8_t c = last.p[i];

		name[i] = (char)(((c >= ' ') && (c <= '~')) ? c : '?');
	}
	name[i] = '\0';
}

void certificate_key(const mbedtls_x509_crt *certificate,
		     uint8_t key[CALLER_KEY_SIZE])
{
	(void)mbedtls_sha256(certificate->pk_raw.p, certificate->pk_raw.len,
			     key, 0);
}

uint64_t certificate_expiry(const mbedtls_x509_crt *certificate)
{
	const mbedtls_x509_time *end = &certificate->valid_to;
	/* With years that start in March, a leap day is a year's last. */
	uint64_t year = (uint64_t)end->year - ((end->mon <= 2) ? 1U : 0U);
	uint64_t month = ((uint64_t)end->mon + 9U) % 12U;
	uint64_t days = year * 365U + year / 4U - year / 100U + year / 400U +
			(month * 153U + 2U) / 5U + (uint64_t)end->day - 1U;

	if (end->year < 1970) {
		return 0U;
	}
	return (((days - DAYS_TO_1970) * 24U + (uint64_t)end->hour) * 60U +
		(uint64_t)end->min) *
		       60U +
	       (uint64_t)end->sec;
}

static enum role role_in(struct span path)
{
	if (!span_is(span_take(&path, strlen(ROLE_PATH)), ROLE_PATH)) {
		return ROLE_NONE;
	}
	for (enum role role = ROLE_VIEWER; role <= ROLE_ADMIN; role++) {
		if (span_is(path, role_name(role))) {
			return role;
		}
	}
	return ROLE_NONE;
}

/*
 * Returns how many alternative names are ours. A slip in the rest of one, or in
 * its type, must not leave a certificate without a role, which is an admin's.
 */
static unsigned int find_roles(const mbedtls_x509_crt *certificate,
			       enum role *role)
{
	unsigned int count = 0U;

	for (const mbedtls_x509_sequence *at = &certificate->subject_alt_names;
	     (at != NULL) && (at->buf.p != NULL); at = at->next) {
		struct span name = { (const char *)at->buf.p, at->buf.len };
		/* An IPv4 address can spell the scheme, but nothing after it.
		 */
		bool is_ours =
			(name.length > strlen(SCHEME)) &&
			span_is_any_case(span_take(&name, strlen(SCHEME)),
					 SCHEME);

		if (is_ours) {
			*role = (at->buf.tag == URI_TAG) ? role_in(name)
							 : ROLE_NONE;
			count++;
		}
	}
	return count;
}

enum role certificate_role(const mbedtls_x509_crt *certificate)
{
	enum role role = ROLE_ADMIN;

	/* guard: one-role */
	if (find_roles(certificate, &role) > 1U) {
		return ROLE_NONE;
	}
	return role;
}

/*
 * Mbed TLS alone would also take a certificate for any use, or none stated. The
 * first is good together with a role, since firmware without roles refuses it.
 */
bool certificate_is_operators(const mbedtls_x509_crt *certificate)
{
	enum role role;
	bool has_role = find_roles(certificate, &role) != 0U;

	for (const mbedtls_x509_sequence *use = &certificate->ext_key_usage;
	     use != NULL; use = use->next) {
		if ((MBEDTLS_OID_CMP(MBEDTLS_OID_CLIENT_AUTH, &use->buf) ==
		     0) ||
		    (has_role &&
		     (MBEDTLS_OID_CMP(MBEDTLS_OID_ANY_EXTENDED_KEY_USAGE,
				      &use->buf) == 0))) {
			return true;
		}
	}
	return false;
}

bool certificate_is_slow(const mbedtls_x509_crt *certificate)
{
	const mbedtls_pk_context *key = &certificate->pk;
	uint8_t exponent[RSA_EXPONENT_BYTES];

	return (mbedtls_pk_get_type(key) == MBEDTLS_PK_RSA) &&
	       (mbedtls_rsa_export_raw(mbedtls_pk_rsa(*key), NULL, 0U, NULL, 0U,
				       NULL, 0U, NULL, 0U, exponent,
				       sizeof(exponent)) != 0);
}

static bool has_bad_size(const mbedtls_pk_context *key)
{
	size_t bits = mbedtls_pk_get_bitlen(key);

	return (mbedtls_pk_get_type(key) == MBEDTLS_PK_RSA) &&
	       ((bits < mbedtls_x509_crt_profile_default.rsa_min_bitlen) ||
		(bits > (size_t)MBEDTLS_MPI_MAX_BITS));
}

const char *certificate_flaw_as_ca(const mbedtls_x509_crt *certificate)
{
	if (mbedtls_x509_crt_get_ca_istrue(certificate) != 1) {
		return "is not a CA's certificate";
	}
	if (mbedtls_x509_crt_check_key_usage(
		    certificate, MBEDTLS_X509_KU_KEY_CERT_SIGN) != 0) {
		return "may not sign certificates";
	}
	if (has_bad_size(&certificate->pk) ||
	    certificate_is_slow(certificate)) {
		return "needs an RSA key of 2048 to 4096 bits with an exponent of at most 32, or P-256 or P-384";
	}
	if (certificate_role(certificate) == ROLE_NONE) {
		return "has an unknown role, or several";
	}
	return NULL;
}
