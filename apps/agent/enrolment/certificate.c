/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <string.h>

#include <mbedtls/oid.h>

#include "certificate.h"
#include "events/events.h"
#include "identity.h"
#include "pem.h"
#include "signing.h"
#include "store/store.h"

#define RECORD_VERSION 1U
#define CHAIN_MAX      (STORE_IDENTITY_MAX - 1U)

static enum certificate_source source;
/* The version, and then the chain. */
static uint8_t record[STORE_IDENTITY_MAX];
static struct der shown;

static void show_copy(struct der chain, enum certificate_source from)
{
	record[0] = RECORD_VERSION;
	(void)memcpy(&record[1], chain.bytes, chain.size);
	shown = (struct der){ &record[1], chain.size };
	source = from;
}

static bool show_stored(void)
{
	const struct store_bytes part = store_get(STORE_IDENTITY);
	struct der chain;

	if (part.size == 0U) {
		return false;
	}
	chain = (struct der){ &part.bytes[1], part.size - 1U };
	if ((part.bytes[0] != RECORD_VERSION) ||
	    (identity_present(chain) != NULL)) {
		events_note("cannot use the certificate in the store");
		return false;
	}
	show_copy(chain, CERTIFICATE_STORE);
	return true;
}

void certificate_start(const struct settings *settings, const char *name)
{
	struct der own;

	if (show_stored()) {
		return;
	}
	/* guard: released-is-enrolled */
	if (settings->certificate.size != 0U) {
		shown = settings->certificate;
		source = CERTIFICATE_MANIFEST;
		return;
	}
	/* Nobody could enrol it, so its port stays closed. */
	if (!settings->store) {
		return;
	}
	own = signing_certify_self(name);
	if (identity_present(own) == NULL) {
		show_copy(own, CERTIFICATE_SELF_SIGNED);
	}
}

enum certificate_source certificate_source(void)
{
	return source;
}

struct der certificate_chain(void)
{
	return shown;
}

struct der certificate_read(struct json_reader *reader)
{
	static uint8_t chain[CHAIN_MAX];

	return (struct der){ chain, pem_read(reader, "CERTIFICATE", chain,
					     sizeof(chain)) };
}

/* Whoever got the key out of this one device could then command the others. */
static bool could_command(struct der chain)
{
	mbedtls_x509_crt first;
	bool could = false;

	mbedtls_x509_crt_init(&first);
	if (mbedtls_x509_crt_parse_der_nocopy(&first, chain.bytes,
					      chain.size) == 0) {
		could = (mbedtls_x509_crt_get_ca_istrue(&first) == 1) ||
			(mbedtls_x509_crt_check_extended_key_usage(
				 &first, MBEDTLS_OID_CLIENT_AUTH,
				 MBEDTLS_OID_SIZE(MBEDTLS_OID_CLIENT_AUTH)) ==
			 0);
	}
	mbedtls_x509_crt_free(&first);
	return could;
}

void certificate_keep(void)
{
	if (source == CERTIFICATE_STORE) {
		store_put(STORE_IDENTITY, record, 1U + shown.size);
	}
}

const char *certificate_replace(struct der chain)
{
	const char *objection;

	/* guard: device-commands-nothing */
	if (could_command(chain)) {
		return "it must not be a CA's, and must state serverAuth but not clientAuth";
	}
	objection = identity_present(chain);
	if (objection == NULL) {
		show_copy(chain, CERTIFICATE_STORE);
		certificate_keep();
	}
	return objection;
}
