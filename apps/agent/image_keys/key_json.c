/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <string.h>

#include <mbedtls/base64.h>

#include "api/digest.h"
#include "api/json_read.h"
#include "api/json_write.h"
#include "image_keys/key_json.h"
#include "pem.h"

#define JSON_VERSION 1U
#define PEM_LABEL    "PUBLIC KEY"
/* Ample, so that a key that is too large is refused as such. */
#define DER_ROOM     (2U * KEY_DER_MAX)
/* Of the largest signature, terminated. */
#define BASE64_ROOM  ((((CNA_KEY_SIZE_MAX + 2U) / 3U) * 4U) + 1U)

static struct cna_key_name read_name(struct json_reader *reader)
{
	struct span hex = json_read_string(reader);
	struct cna_key_name name;
	uint64_t number = 0U;

	if ((hex.length != 2U * sizeof(name)) ||
	    !span_number(hex, 16U, &number)) {
		json_fail(reader, "'%s' is not a key's name of 16 hex digits",
			  hex.data);
	}
	for (size_t i = sizeof(name); i > 0U; i--, number >>= 8U) {
		name.bytes[i - 1U] = (uint8_t)number;
	}
	return name;
}

static size_t read_names(struct json_reader *reader, struct cna_key_name *names,
			 unsigned int most)
{
	size_t count = 0U;

	json_read_array(reader);
	while (json_next_element(reader, count)) {
		struct cna_key_name name = read_name(reader);

		if (count == most) {
			json_fail(reader, "the limit is %u names", most);
		} else if (key_is_among(&name, names, count)) {
			json_fail(reader, "%s is there twice", reader->string);
		} else {
			names[count++] = name;
		}
	}
	return count;
}

static void read_signature(struct json_reader *reader,
			   struct key_piece *signature)
{
	char buffer[2U * BASE64_ROOM];
	struct span text = json_read_lines(reader, buffer, sizeof(buffer));
	size_t size = 0U;

	if ((mbedtls_base64_decode(signature->bytes, sizeof(signature->bytes),
				   &size, (const uint8_t *)text.data,
				   text.length) != 0) ||
	    !cna_is_key_size((uint32_t)size)) {
		json_fail(reader, "it must be 256, 384 or 512 bytes in base64");
		return;
	}
	signature->size = (uint16_t)size;
}

static void read_key(struct json_reader *reader, struct added_key *key)
{
	enum {
		NAME,
		PUBLIC_KEY,
		ENDORSED_BY,
		ENDORSEMENT
	};
	static const char *const keys[] = { "name", "public_key", "endorsed_by",
					    "endorsement", NULL };
	struct json_object object = json_read_object(reader, keys);
	struct cna_key_name name = { 0 };
	uint8_t der[DER_ROOM];

	while (json_next_member(reader, &object)) {
		if (object.current == NAME) {
			name = read_name(reader);
		} else if (object.current == ENDORSED_BY) {
			key->endorser = read_name(reader);
		} else if (object.current == ENDORSEMENT) {
			read_signature(reader, &key->pieces[CNA_KEY_SIGNATURE]);
		} else if (!key_from_der(key, der,
					 pem_read(reader, PEM_LABEL, der,
						  sizeof(der)))) {
			json_fail(reader,
				  "it must be an RSA key of 2048, 3072 "
				  "or 4096 bits with the exponent 65537");
		}
	}
	json_require(reader, &object, PUBLIC_KEY);
	json_require(reader, &object, ENDORSEMENT);
	json_require(reader, &object, ENDORSED_BY);
	if (json_has(&object, NAME) && !key_is_among(&name, &key->name, 1U)) {
		json_fail(reader, "that is not the name of its public_key");
	}
}

static void read_added(struct json_reader *reader, struct key_list *list)
{
	struct cna_key_name names[CNA_KEYS_ADDED_MAX];

	json_read_array(reader);
	for (size_t i = 0U; json_next_element(reader, i); i++) {
		if (i == CNA_KEYS_ADDED_MAX) {
			json_fail(reader, "the limit is %u keys",
				  CNA_KEYS_ADDED_MAX);
			return;
		}
		read_key(reader, &list->added[i]);
		names[i] = list->added[i].name;
		if (key_is_among(&names[i], names, i)) {
			json_fail(reader, "a key is there twice");
		}
		list->added_count++;
	}
}

static bool check_none_is_both(const struct key_list *list, struct text *reason)
{
	for (size_t i = 0U; i < list->added_count; i++) {
		const struct cna_key_name *name = &list->added[i].name;

		if (key_is_among(name, list->revoked, list->revoked_count)) {
			key_name_write(reason, name);
			text_add(reason, " is both added and revoked");
			return false;
		}
	}
	return true;
}

bool key_json_read(struct key_list *list, struct span json, struct text *reason)
{
	enum {
		VERSION,
		ADDED,
		REVOKED,
		LOST,
		BUILT_IN,
		ACCEPTED,
		STORED
	};
	static const char *const keys[] = { "version", "added",	   "revoked",
					    "lost",    "built_in", "accepted",
					    "stored",  NULL };
	struct cna_key_name ignored[KEYS_ACCEPTED_MAX];
	struct json_reader reader;
	struct json_object object;

	(void)memset(list->revoked, 0, sizeof(list->revoked));
	(void)memset(list->added, 0, sizeof(list->added));
	list->added_count = 0U;
	list->lost = 0U;

	json_start(&reader, json, reason);
	object = json_read_object(&reader, keys);
	while (json_next_member(&reader, &object)) {
		switch (object.current) {
		case VERSION:
			(void)json_read_number(&reader, JSON_VERSION,
					       JSON_VERSION);
			break;
		case ADDED:
			read_added(&reader, list);
			break;
		case REVOKED:
			list->revoked_count = (uint8_t)read_names(
				&reader, list->revoked, CNA_KEYS_REVOKED_MAX);
			break;
		case LOST:
			list->lost = json_read_bool(&reader) ? 1U : 0U;
			break;
		case STORED:
			(void)json_read_bool(&reader);
			break;
		default:
			(void)read_names(&reader, ignored, KEYS_ACCEPTED_MAX);
			break;
		}
	}
	/* Or a body that forgot one would lift every revocation. */
	json_require(&reader, &object, ADDED);
	json_require(&reader, &object, REVOKED);
	return json_finish(&reader) && check_none_is_both(list, reason);
}

static void put_names(struct text *out, const char *key,
		      const struct cna_key_name *names, size_t count)
{
	json_put_open(out, key, '[');
	for (size_t i = 0U; i < count; i++) {
		key_name_put(out, NULL, &names[i]);
	}
	json_put_close(out, ']');
}

static void put_signature(struct text *out, const struct key_piece *signature)
{
	unsigned char text[BASE64_ROOM];
	size_t length;

	(void)mbedtls_base64_encode(text, sizeof(text), &length,
				    signature->bytes, signature->size);
	json_put_key(out, "endorsement");
	text_add(out, "\"%s\"", (const char *)text);
}

static void put_summary(struct text *out, const struct key_list *list)
{
	struct cna_key_name accepted[KEYS_ACCEPTED_MAX];

	put_names(out, "accepted", accepted, key_list_accepted(list, accepted));
	json_put_bool(out, "lost", list->lost != 0U);
}

void key_json_summarize(struct text *out, const struct key_list *list)
{
	json_put_open(out, "image_keys", '{');
	put_summary(out, list);
	json_put_close(out, '}');
}

void key_json_write(struct text *out, const struct key_list *list)
{
	uint8_t der[KEY_DER_MAX];

	json_put_open(out, NULL, '{');
	json_put_number(out, "version", JSON_VERSION);
	put_summary(out, list);
	put_names(out, "built_in", list->built_in, list->built_in_count);
	json_put_open(out, "added", '[');
	for (size_t i = 0U; i < list->added_count; i++) {
		json_put_open(out, NULL, '{');
		key_name_put(out, "name", &list->added[i].name);
		pem_put(out, "public_key", PEM_LABEL, der,
			key_to_der(&list->added[i], der));
		key_name_put(out, "endorsed_by", &list->added[i].endorser);
		put_signature(out, &list->added[i].pieces[CNA_KEY_SIGNATURE]);
		json_put_close(out, '}');
	}
	json_put_close(out, ']');
	put_names(out, "revoked", list->revoked, list->revoked_count);
	json_put_close(out, '}');
}
