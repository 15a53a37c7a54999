/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <mbedtls/platform.h>

#include "certificate.h"
#include "clock/clock.h"
#include "credentials.h"
#include "in_force.h"

/* A start in the future is no fault: a power cut leaves the clock behind. */
static bool has_expired(const struct caller *caller)
{
	uint64_t now;

	/* guard: expired */
	if ((caller->expires <= CLOCK_LATEST) && clock_now(&now)) {
		return now > caller->expires;
	}
	return false;
}

/*
 * Mbed TLS checks signatures with the keys in a stranger's chain before it
 * knows whether to trust them. This is the one call that comes earlier, and so
 * the place to refuse a slow key.
 */
static int offer_cas(void *list, const mbedtls_x509_crt *child,
		     mbedtls_x509_crt **cas)
{
	for (; child != NULL; child = child->next) {
		if (certificate_is_slow(child)) {
			return MBEDTLS_ERR_X509_CERT_VERIFY_FAILED;
		}
	}
	/* Mbed TLS frees it, whatever the result. */
	*cas = mbedtls_calloc(1U, sizeof(**cas));
	if (*cas == NULL) {
		return MBEDTLS_ERR_X509_ALLOC_FAILED;
	}
	return der_parse(*cas, list_cas(list), false);
}

static void begin(struct credentials *credentials,
		  const struct trust_list *list)
{
	*credentials = (struct credentials){
		.caller = { .role = ROLE_ADMIN, .expires = UINT64_MAX },
		.list = list,
		.revision = list->revision,
	};
}

/* No certificate has more rights, or a longer life, than the one above it. */
static void narrow(struct credentials *credentials,
		   const mbedtls_x509_crt *certificate, int depth)
{
	struct caller *caller = &credentials->caller;
	enum role role = certificate_role(certificate);
	uint64_t expires = certificate_expiry(certificate);

	/* guard: role-read */
	if (role < caller->role) {
		caller->role = role;
	}
	/* A trusted CA never expires, so that it can always name a new admin.
	 */
	if ((credentials->below_ca || (depth == 0)) &&
	    (expires < caller->expires)) {
		caller->expires = expires;
	}
	credentials->below_ca = true;
	certificate_key(certificate, caller->key);
	certificate_name(certificate, caller->name);
}

/* Mbed TLS calls it for each certificate, from the CA's to the peer's at 0. */
static int judge(void *context, mbedtls_x509_crt *certificate, int depth,
		 uint32_t *flags)
{
	struct credentials *credentials = context;
	struct caller *caller = &credentials->caller;

	narrow(credentials, certificate, depth);
	/* guard: client-auth */
	if ((depth == 0) && !certificate_is_operators(certificate)) {
		*flags |= MBEDTLS_X509_BADCERT_EXT_KEY_USAGE;
	}
	/* The alert must not tell a forger of the list or the clock. */
	credentials->in_doubt |= *flags != 0U;
	if (credentials->in_doubt) {
		return 0;
	}
	/* guard: key-revoked */
	if (list_revokes_key(credentials->list, caller->key)) {
		*flags |= MBEDTLS_X509_BADCERT_REVOKED;
	}
	/* guard: name-revoked */
	if ((depth == 0) &&
	    list_revokes_name(credentials->list, caller->name)) {
		*flags |= MBEDTLS_X509_BADCERT_REVOKED;
	}
	if (has_expired(caller)) {
		*flags |= MBEDTLS_X509_BADCERT_EXPIRED;
	}
	if (caller->role == ROLE_NONE) {
		*flags |= MBEDTLS_X509_BADCERT_OTHER;
	}
	return 0;
}

static void verify(struct credentials *credentials,
		   const struct trust_list *list, const mbedtls_x509_crt *chain)
{
	uint32_t flags;

	begin(credentials, list);
	if (mbedtls_x509_crt_verify_with_ca_cb(
		    (mbedtls_x509_crt *)chain, offer_cas, (void *)list,
		    &mbedtls_x509_crt_profile_default, NULL, &flags, judge,
		    credentials) != 0) {
		credentials->caller.role = ROLE_NONE;
	}
}

void credentials_require(mbedtls_ssl_config *config)
{
	mbedtls_ssl_conf_authmode(
		config,
		/* guard: certificate-required */ MBEDTLS_SSL_VERIFY_REQUIRED);
	mbedtls_ssl_conf_ca_cb(config, offer_cas, (void *)in_force());
}

void credentials_expect(struct credentials *credentials,
			mbedtls_ssl_context *ssl)
{
	begin(credentials, in_force());
	mbedtls_ssl_set_verify(ssl, judge, credentials);
}

const struct caller *credentials_caller(struct credentials *credentials,
					const mbedtls_ssl_context *ssl)
{
	const mbedtls_x509_crt *chain = mbedtls_ssl_get_peer_cert(ssl);
	const struct trust_list *list = in_force();
	struct caller *caller = &credentials->caller;

	/* guard: judged-again */
	if (credentials->revision != list->revision) {
		verify(credentials, list, chain);
	}
	if (has_expired(caller)) {
		caller->role = ROLE_NONE;
	}
	/* guard: list-lost */
	if (list->lost && (caller->role == ROLE_OPERATOR)) {
		caller->role = ROLE_VIEWER;
		caller->is_demoted = true;
	}
	caller->chain = chain;
	return caller;
}

enum role credentials_role_under(const struct trust_list *list,
				 const struct caller *caller)
{
	struct credentials credentials;

	verify(&credentials, list, caller->chain);
	return credentials.caller.role;
}
