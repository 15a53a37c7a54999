/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* What one certificate says about its holder. */

#ifndef TRUST_CERTIFICATE_H
#define TRUST_CERTIFICATE_H

#include <stdbool.h>

#include <mbedtls/x509_crt.h>

#include "api/caller.h"

/* Its last common name, cut short, with '?' for each unprintable byte. */
void certificate_name(const mbedtls_x509_crt *certificate,
		      char name[CALLER_NAME_SIZE]);
void certificate_key(const mbedtls_x509_crt *certificate,
		     uint8_t key[CALLER_KEY_SIZE]);
/* Its last second, since 1970. */
uint64_t certificate_expiry(const mbedtls_x509_crt *certificate);

/* ROLE_ADMIN if it states none; ROLE_NONE if an unknown one, or several. */
enum role certificate_role(const mbedtls_x509_crt *certificate);
bool certificate_is_operators(const mbedtls_x509_crt *certificate);

/* Whether a check with its key could take long enough to get us restarted. */
bool certificate_is_slow(const mbedtls_x509_crt *certificate);

/* NULL, or why it could not vouch for any operator. */
const char *certificate_flaw_as_ca(const mbedtls_x509_crt *certificate);

#endif /* TRUST_CERTIFICATE_H */
