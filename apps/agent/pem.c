/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <string.h>

#include <mbedtls/asn1.h>
#include <mbedtls/base64.h>
#include <mbedtls/pem.h>

#include "api/json_write.h"
#include "pem.h"

#define BEGIN	     "-----BEGIN "
#define BOUNDARY_MAX 64U
#define LINE_BYTES   48U
#define LINE_LENGTH  64U

/* Of the sequence that `der` starts with, or 0. */
static size_t sequence_size(const uint8_t *der, size_t size)
{
	unsigned char *at = (unsigned char *)der;
	size_t length;

	if (mbedtls_asn1_get_tag(&at, der + size, &length,
				 MBEDTLS_ASN1_CONSTRUCTED |
					 MBEDTLS_ASN1_SEQUENCE) != 0) {
		return 0U;
	}
	return (size_t)(at - der) + length;
}

/* Moves `text` past the block that it starts with. */
static size_t read_block(struct json_reader *reader, const char **text,
			 const char *label, uint8_t *der, size_t room)
{
	char header[BOUNDARY_MAX];
	char footer[BOUNDARY_MAX];
	mbedtls_pem_context block;
	const uint8_t *bytes;
	size_t used;
	size_t size;

	(void)snprintf(header, sizeof(header), BEGIN "%s-----", label);
	(void)snprintf(footer, sizeof(footer), "-----END %s-----", label);
	if (strncmp(*text, header, strlen(header)) != 0) {
		json_fail(reader, "holds a PEM block that is not a %s", label);
		return 0U;
	}
	mbedtls_pem_init(&block);
	if (mbedtls_pem_read_buffer(&block, header, footer,
				    (const uint8_t *)*text, NULL, 0U,
				    &used) != 0) {
		json_fail(reader, "holds damaged PEM");
		return 0U;
	}
	*text += used;
	bytes = mbedtls_pem_get_buffer(&block, &size);
	if ((bytes == NULL) || (sequence_size(bytes, size) != size)) {
		json_fail(reader, "holds damaged PEM");
	} else if (size > room) {
		json_fail(reader, "is too large");
	} else {
		(void)memcpy(der, bytes, size);
	}
	mbedtls_pem_free(&block);
	return size;
}

size_t pem_read(struct json_reader *reader, const char *label, uint8_t *der,
		size_t capacity)
{
	static char buffer[PEM_TEXT_MAX + 1U];
	const char *text = json_read_lines(reader, buffer, sizeof(buffer)).data;
	size_t size = 0U;

	while (!reader->failed && ((text = strstr(text, BEGIN)) != NULL)) {
		size += read_block(reader, &text, label, &der[size],
				   capacity - size);
	}
	if (size == 0U) {
		json_fail(reader, "expected PEM, from " BEGIN "%s----- on",
			  label);
	}
	return reader->failed ? 0U : size;
}

static void put_block(struct text *out, const char *label, struct span der)
{
	text_add(out, BEGIN "%s-----\\n", label);
	while (der.length != 0U) {
		struct span piece = span_take(&der, LINE_BYTES);
		unsigned char line[LINE_LENGTH + 1U];
		size_t length;

		(void)mbedtls_base64_encode(line, sizeof(line), &length,
					    (const uint8_t *)piece.data,
					    piece.length);
		text_add(out, "%s\\n", (const char *)line);
	}
	text_add(out, "-----END %s-----\\n", label);
}

void pem_put(struct text *out, const char *key, const char *label,
	     const uint8_t *der, size_t size)
{
	size_t length;

	json_put_key(out, key);
	text_add(out, "\"");
	while ((length = sequence_size(der, size)) != 0U) {
		put_block(out, label,
			  (struct span){ (const char *)der, length });
		der += length;
		size -= length;
	}
	text_add(out, "\"");
}
