/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <string.h>

#include <mbedtls/sha256.h>

#include "api/digest.h"
#include "api/json_write.h"
#include "api/metric.h"
#include "certificate.h"
#include "discovery.h"
#include "enrolment.h"
#include "identity.h"
#include "pem.h"
#include "signing.h"
#include "site.h"

#define IDENTITY_VERSION 1U

static const char *const origin_names[] = {
	[CNA_ORIGIN_NONE] = "none",
	[CNA_ORIGIN_DEVELOPMENT] = "development",
	[CNA_ORIGIN_FUSES] = "fuses",
	[CNA_ORIGIN_CAAM] = "caam",
};

static const char *const source_names[] = {
	[CERTIFICATE_SELF_SIGNED] = "self_signed",
	[CERTIFICATE_MANIFEST] = "manifest",
	[CERTIFICATE_STORE] = "store",
};

static struct settings settings;
static bool started;
static char serial[sizeof("0123456789abcdef")];
static char fingerprint[2U * CNA_DIGEST_SIZE + 1U];

static bool is_enrolled(void)
{
	return certificate_source() != CERTIFICATE_SELF_SIGNED;
}

static enum discovery_state state_for_discovery(void)
{
	if (is_enrolled() || (settings.certificate.size != 0U)) {
		return DISCOVERY_ENROLLED;
	}
	if (settings.device.origin == CNA_ORIGIN_NONE) {
		return DISCOVERY_NO_SECRET;
	}
	if (settings.device.origin == CNA_ORIGIN_DEVELOPMENT) {
		return DISCOVERY_DEVELOPMENT_KEY;
	}
	return started ? DISCOVERY_NEW : DISCOVERY_NOT_READY;
}

static void init(void)
{
	settings = settings_read();
	(void)snprintf(serial, sizeof(serial), "%016llx",
		       (unsigned long long)settings.device.serial);
	if (settings.store) {
		discovery_init(&settings.device, state_for_discovery);
	}
}

static void start(void)
{
	struct text text = text_in(fingerprint, sizeof(fingerprint));
	const mbedtls_x509_crt *chain;
	uint8_t digest[CNA_DIGEST_SIZE];

	certificate_start(&settings, serial);
	chain = identity_chain();
	if ((chain != NULL) &&
	    (mbedtls_sha256(chain->pk_raw.p, chain->pk_raw.len, digest, 0) ==
	     0)) {
		digest_write(&text, digest);
	}
	site_start(&settings.network);
	started = true;
}

static void write_mac(struct text *out, const char *key, const uint8_t *mac)
{
	json_put_key(out, key);
	text_add(out, "\"%02x:%02x:%02x:%02x:%02x:%02x\"", mac[0], mac[1],
		 mac[2], mac[3], mac[4], mac[5]);
}

static void write_members(struct text *out)
{
	const struct cna_endpoint endpoint = cna_get_endpoint();

	json_put_bool(out, "enrolled", is_enrolled());
	profile_write_name(out, site_profile());
	json_put_string(out, "serial", serial);
	write_mac(out, "mac", endpoint.mac);
	write_mac(out, "linux_mac", settings.device.linux_mac);
	json_put_string(out, "secret", origin_names[settings.device.origin]);
	json_put_string(out, "key_sha256", fingerprint);
	json_put_string(out, "source", source_names[certificate_source()]);
}

static void write_status(struct text *out)
{
	json_put_open(out, "identity", '{');
	write_members(out);
	json_put_close(out, '}');
}

/* No value has a character that a label would have to escape. */
static void write_metrics(struct text *out)
{
	metric_gauge(out, "enrolled", "Whether the device has a certificate.",
		     is_enrolled());
	metric_declare(out, "identity_info", "gauge", "Who the device is.");
	text_add(
		out,
		"cna_identity_info{name=\"%s\",serial=\"%s\",secret=\"%s\",key_sha256=\"%s\"} 1\n",
		site_profile()->name, serial,
		origin_names[settings.device.origin], fingerprint);
	metric_counter(out, "discovery_refusals_total",
		       "Queries that were malformed, from afar or too many.",
		       discovery_refusals());
}

static enum http_status identity_get(struct exchange *exchange)
{
	const struct der chain = certificate_chain();
	struct text *out = &exchange->answer;

	json_put_open(out, NULL, '{');
	json_put_number(out, "version", IDENTITY_VERSION);
	write_members(out);
	pem_put(out, "certificate", "CERTIFICATE", chain.bytes, chain.size);
	json_put_close(out, '}');
	return HTTP_OK;
}

static bool replace_certificate(struct exchange *exchange, struct der chain)
{
	const char *objection = certificate_replace(chain);

	if (objection != NULL) {
		text_add(&exchange->reason, "certificate: %s", objection);
	}
	return objection == NULL;
}

/* All but the certificate is what a GET adds, and is skipped. */
static struct der read_identity(struct json_reader *reader)
{
	enum {
		CERTIFICATE,
		VERSION,
		ENROLLED,
		STORED
	};
	static const char *const keys[] = {
		"certificate", "version",    "enrolled", "stored",
		"name",	       "serial",     "mac",	 "linux_mac",
		"secret",      "key_sha256", "source",	 NULL
	};
	struct json_object object = json_read_object(reader, keys);
	struct der chain = { NULL, 0U };

	while (json_next_member(reader, &object)) {
		if (object.current == CERTIFICATE) {
			chain = certificate_read(reader);
		} else if (object.current == VERSION) {
			(void)json_read_number(reader, IDENTITY_VERSION,
					       IDENTITY_VERSION);
		} else if (object.current <= STORED) {
			(void)json_read_bool(reader);
		} else if (!json_skip_null(reader)) {
			(void)json_read_string(reader);
		}
	}
	json_require(reader, &object, CERTIFICATE);
	return chain;
}

static enum http_status identity_put(struct exchange *exchange)
{
	const struct der old = certificate_chain();
	enum http_status status = site_require_store(exchange);
	struct json_reader reader;
	struct der chain;
	bool is_new;

	if (status != HTTP_OK) {
		return status;
	}
	if (!is_enrolled()) {
		text_add(&exchange->reason,
			 "this device is not enrolled: use `cna enroll`");
		return HTTP_CONFLICT;
	}
	json_start(&reader, exchange->body, &exchange->reason);
	chain = read_identity(&reader);
	if (!json_finish(&reader) || (chain.bytes == NULL)) {
		return HTTP_BAD_REQUEST;
	}
	is_new = (chain.size != old.size) ||
		 (memcmp(chain.bytes, old.bytes, old.size) != 0);
	if (is_new) {
		if (!replace_certificate(exchange, chain)) {
			return HTTP_BAD_REQUEST;
		}
		exchange_note(exchange, "replaced the device's certificate");
	} else {
		certificate_keep();
	}
	exchange->awaits_store = true;
	return identity_get(exchange);
}

static void read_word(struct json_reader *reader,
		      char word[JSON_STRING_MAX + 1U])
{
	const struct span text = json_read_string(reader);

	if (signing_takes(text)) {
		(void)memcpy(word, text.data, text.length + 1U);
	} else {
		json_fail(reader, "expected letters, digits and . - _ @ :");
	}
}

static void read_addresses(struct json_reader *reader, struct subject *subject)
{
	json_read_array(reader);
	while (json_next_element(reader, subject->address_count)) {
		if (subject->address_count == SIGNING_ADDRESSES_MAX) {
			json_fail(reader, "there are more than %u",
				  SIGNING_ADDRESSES_MAX);
			return;
		}
		read_word(reader, subject->addresses[subject->address_count++]);
	}
}

static enum http_status request_post(struct exchange *exchange)
{
	enum {
		NAME
	};
	static const char *const keys[] = { "name", "addresses", NULL };
	struct subject subject = { .address_count = 0U };
	struct json_reader reader;
	struct json_object object;
	struct der request;

	json_start(&reader, exchange->body, &exchange->reason);
	object = json_read_object(&reader, keys);
	while (json_next_member(&reader, &object)) {
		if (object.current == NAME) {
			read_word(&reader, subject.name);
		} else {
			read_addresses(&reader, &subject);
		}
	}
	json_require(&reader, &object, NAME);
	if (!json_finish(&reader)) {
		return HTTP_BAD_REQUEST;
	}
	request = signing_request(&subject);
	if (request.size == 0U) {
		text_add(&exchange->reason, "the request could not be signed");
		return HTTP_INTERNAL_ERROR;
	}
	json_put_open(&exchange->answer, NULL, '{');
	json_put_number(&exchange->answer, "version", IDENTITY_VERSION);
	pem_put(&exchange->answer, "request", "CERTIFICATE REQUEST",
		request.bytes, request.size);
	json_put_close(&exchange->answer, '}');
	return HTTP_OK;
}

static struct der read_enrolment(struct json_reader *reader,
				 struct profile *profile)
{
	static const char *const keys[] = { PROFILE_KEY_NAMES, "certificate",
					    NULL };
	struct json_object object = json_read_object(reader, keys);
	struct der chain = { NULL, 0U };

	while (json_next_member(reader, &object)) {
		if (object.current < PROFILE_KEYS) {
			profile_read_member(reader, &object, profile);
		} else {
			chain = certificate_read(reader);
		}
	}
	json_require(reader, &object, PROFILE_KEYS);
	profile_check(reader, &object, profile);
	if (profile->name[0] == '\0') {
		json_fail(reader, "name is missing");
	}
	return chain;
}

/* Both parts are put in one run, so the store has both or neither. */
static enum http_status enrolment_post(struct exchange *exchange)
{
	struct profile profile = { .network = site_profile()->network };
	enum http_status status;
	struct json_reader reader;
	struct der chain;

	/* guard: enrol-once */
	if (is_enrolled()) {
		text_add(&exchange->reason, "this device is already enrolled");
		return HTTP_CONFLICT;
	}
	status = site_require_store(exchange);
	if (status != HTTP_OK) {
		return status;
	}
	json_start(&reader, exchange->body, &exchange->reason);
	chain = read_enrolment(&reader, &profile);
	if (!json_finish(&reader) || !replace_certificate(exchange, chain)) {
		return HTTP_BAD_REQUEST;
	}
	site_keep(&profile);
	exchange_note(exchange, "enrolled the device as %s", profile.name);
	exchange->awaits_store = true;
	return identity_get(exchange);
}

static const struct route routes[] = {
	{ "/v1/identity", HTTP_GET, ROLE_VIEWER, identity_get, NULL, NULL },
	{ "/v1/identity", HTTP_PUT, ROLE_ADMIN, identity_put, NULL, NULL },
	{ "/v1/identity/request", HTTP_POST, ROLE_ADMIN, request_post, NULL,
	  NULL },
	{ "/v1/enrolment", HTTP_POST, /* guard: admin-enrols */ ROLE_ADMIN,
	  enrolment_post, NULL, NULL },
	{ "/v1/settings", HTTP_GET, ROLE_VIEWER, site_get, NULL, NULL },
	{ "/v1/settings", HTTP_PUT, ROLE_ADMIN, site_put, NULL, NULL },
};

const struct duty enrolment_duty = {
	.api = { DUTY_ROUTES(routes), .write_status = write_status,
		 .write_metrics = write_metrics },
	.init = init,
	.start = start,
	.run = site_run,
};
