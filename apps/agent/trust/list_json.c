/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "api/json_write.h"
#include "certificate.h"
#include "in_force.h"
#include "list_json.h"
#include "pem.h"
#include "tls_heap.h"

#define VERSION	       1U
#define LABEL	       "CERTIFICATE"
#define KEY_DIGITS_MIN 16U
/* JavaScript's and jq's numbers are exact up to here. */
#define REVISION_MAX   ((1ULL << 53) - 1U)
/* Every handshake parses the CAs, within its own quota. */
#define CAS_HEAP_MAX   (16U * 1024U)

enum {
	KEY_VERSION,
	KEY_REVISION,
	KEY_LOST,
	KEY_CAS,
	KEY_NAMES,
	KEY_KEYS,
	KEY_STORED
};

static const char *const keys[] = {
	[KEY_VERSION] = "version",     [KEY_REVISION] = "revision",
	[KEY_LOST] = "lost",	       [KEY_CAS] = "cas",
	[KEY_NAMES] = "revoked_names", [KEY_KEYS] = "revoked_keys",
	[KEY_STORED] = "stored",       NULL,
};

static void read_ca(struct json_reader *reader, struct trust_list *list)
{
	uint8_t bytes[LIST_ADDED_SIZE];
	struct der rest = { bytes,
			    pem_read(reader, LABEL, bytes, sizeof(bytes)) };
	struct der ca = der_take(&rest);

	if (rest.size != 0U) {
		json_fail(reader, "each string must hold one certificate");
	} else if (!reader->failed && !list_add_ca(list, ca)) {
		json_fail(reader, "they exceed %u bytes as DER", LIST_CAS_SIZE);
	}
}

static void add_revocation(struct json_reader *reader, struct trust_list *list,
			   enum revocation_kind kind, struct der value)
{
	if (!reader->failed &&
	    !list_add_revocation(list, (struct revocation){ kind, value })) {
		json_fail(
			reader,
			"there is no room for more revocations: drop those of expired certificates, or change the CA");
	}
}

static void read_name(struct json_reader *reader, struct trust_list *list)
{
	struct span name = json_read_string(reader);

	if (name.length == 0U) {
		json_fail(reader, "a name cannot be empty");
	}
	/* json_read_string() has a '?' for a character, and we for each byte.
	 */
	for (size_t i = 0U; i < name.length; i++) {
		if (name.data[i] == '?') {
			json_fail(
				reader,
				"'%s' is not plain ASCII: revoke its key instead",
				name.data);
		}
	}
	add_revocation(reader, list, REVOKED_NAME,
		       (struct der){ (const uint8_t *)name.data, name.length });
}

static void read_key(struct json_reader *reader, struct trust_list *list)
{
	struct span hex = json_read_string(reader);
	bool valid = (hex.length >= KEY_DIGITS_MIN) && (hex.length % 2U == 0U);
	uint8_t key[CALLER_KEY_SIZE];
	size_t size = 0U;
	uint64_t byte = 0U;

	while (valid && (hex.length != 0U)) {
		valid = (size < sizeof(key)) &&
			span_number(span_take(&hex, 2U), 16U, &byte);
		if (valid) {
			key[size++] = (uint8_t)byte;
		}
	}
	if (!valid) {
		json_fail(reader,
			  "a key is %u to %u hexadecimal digits, in pairs",
			  KEY_DIGITS_MIN, 2U * CALLER_KEY_SIZE);
	}
	add_revocation(reader, list, REVOKED_KEY, (struct der){ key, size });
}

static void read_each(struct json_reader *reader, struct trust_list *list,
		      void (*read)(struct json_reader *, struct trust_list *))
{
	json_read_array(reader);
	for (size_t count = 0U; json_next_element(reader, count); count++) {
		read(reader, list);
	}
}

/* Returns the memory that it takes when parsed. */
static size_t check_added_ca(struct json_reader *reader,
			     const struct trust_list *list, struct der der)
{
	struct tls_account account = { 0 };
	uint8_t key[CALLER_KEY_SIZE];
	mbedtls_x509_crt ca;
	const char *flaw;
	size_t used = 0U;

	tls_heap_charge(&account);
	if (der_parse(&ca, der, false) != 0) {
		flaw = "cannot be read: the agent knows RSA, P-256 and P-384 with SHA-2, and only the usual critical extensions";
	} else {
		used = account.used + sizeof(ca);
		certificate_key(&ca, key);
		flaw = list_revokes_key(list, key)
			       ? "has a revoked key"
			       : certificate_flaw_as_ca(&ca);
		mbedtls_x509_crt_free(&ca);
	}
	tls_heap_charge(NULL);
	if (flaw != NULL) {
		json_fail(reader, "it %s", flaw);
	}
	return used;
}

static void check_cas(struct json_reader *reader, const struct trust_list *list)
{
	struct der rest = list_cas(list);
	size_t count = 0U;
	size_t size = 0U;
	size_t heap = 0U;
	struct der ca;

	reader->item = "CA";
	while (!reader->failed && ((ca = der_take(&rest)).size != 0U)) {
		reader->item_number++;
		if (in_force_manifest_has(ca)) {
			continue;
		}
		count++;
		size += ca.size;
		if ((count > LIST_ADDED_MAX) || (size > LIST_ADDED_SIZE)) {
			json_fail(
				reader,
				"besides the firmware's there is room for %u CAs, and %u bytes as DER",
				LIST_ADDED_MAX, LIST_ADDED_SIZE);
		}
		heap += check_added_ca(reader, list, ca);
		if (heap > CAS_HEAP_MAX) {
			json_fail(
				reader,
				"it has too many names or extensions for the agent's memory");
		}
	}
}

bool list_read(struct span json, struct trust_list *list, struct text *reason)
{
	struct json_reader reader;
	struct json_object object;

	json_start(&reader, json, reason);
	object = json_read_object(&reader, keys);
	while (json_next_member(&reader, &object)) {
		switch (object.current) {
		case KEY_VERSION:
			(void)json_read_number(&reader, VERSION, VERSION);
			break;
		case KEY_REVISION:
			list->revision =
				json_read_number(&reader, 0U, REVISION_MAX);
			break;
		case KEY_LOST:
			list->lost = json_read_bool(&reader);
			break;
		case KEY_CAS:
			read_each(&reader, list, read_ca);
			break;
		case KEY_NAMES:
			read_each(&reader, list, read_name);
			break;
		case KEY_KEYS:
			read_each(&reader, list, read_key);
			break;
		default:
			(void)json_read_bool(&reader);
			break;
		}
	}
	/* Leaving one out must not pass for emptying it. */
	json_require(&reader, &object, KEY_REVISION);
	json_require(&reader, &object, KEY_CAS);
	json_require(&reader, &object, KEY_NAMES);
	json_require(&reader, &object, KEY_KEYS);
	if (json_finish(&reader)) {
		check_cas(&reader, list);
	}
	return !reader.failed;
}

void list_write_value(struct text *out, struct revocation revocation)
{
	for (size_t i = 0U; i < revocation.value.size; i++) {
		if (revocation.kind == REVOKED_NAME) {
			text_add(out, "%c", revocation.value.bytes[i]);
		} else {
			text_add(out, "%02x", revocation.value.bytes[i]);
		}
	}
}

static void write_revoked(struct text *out, const struct trust_list *list,
			  const char *key, enum revocation_kind kind)
{
	struct revocation each;

	json_put_open(out, key, '[');
	for (size_t at = 0U; list_next_revocation(list, &at, &each);) {
		char buffer[JSON_STRING_MAX + 1U] = "";
		struct text value = text_in(buffer, sizeof(buffer));

		if (each.kind == kind) {
			list_write_value(&value, each);
			json_put_string(out, NULL, buffer);
		}
	}
	json_put_close(out, ']');
}

void list_write(struct text *out, const struct trust_list *list)
{
	struct der rest = list_cas(list);
	struct der ca;

	json_put_open(out, NULL, '{');
	json_put_number(out, keys[KEY_VERSION], VERSION);
	json_put_number(out, keys[KEY_REVISION], list->revision);
	json_put_bool(out, keys[KEY_LOST], list->lost);
	json_put_open(out, keys[KEY_CAS], '[');
	while ((ca = der_take(&rest)).size != 0U) {
		pem_put(out, NULL, LABEL, ca.bytes, ca.size);
	}
	json_put_close(out, ']');
	write_revoked(out, list, keys[KEY_NAMES], REVOKED_NAME);
	write_revoked(out, list, keys[KEY_KEYS], REVOKED_KEY);
	json_put_close(out, '}');
}
