/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Who the device is: its key, and the certificates that it presents. */

#ifndef IDENTITY_H
#define IDENTITY_H

#include <mbedtls/ssl.h>

#include <cna/manage.h>

#include "settings.h"

/* A chain must fit one record of MBEDTLS_SSL_OUT_CONTENT_LEN. */
#define IDENTITY_CHAIN_SIZE_MAX	  4000U
#define IDENTITY_CHAIN_LENGTH_MAX 4U

/* False if the manifest has a certificate that is unusable, or another key's.
 */
bool identity_configure(mbedtls_ssl_config *config,
			const struct settings *settings,
			const uint8_t key_seed[CNA_SECRET_SIZE]);

mbedtls_pk_context *identity_key(void);

/* What the device presents, or NULL. Valid until identity_present(). */
const mbedtls_x509_crt *identity_chain(void);

/*
 * Presents a copy of these certificates from now on, the device's own first.
 * Returns NULL, or why it keeps the old ones. It does not ask who signed them.
 */
const char *identity_present(struct der der);

#endif /* IDENTITY_H */
