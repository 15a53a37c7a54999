/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <string.h>

#include <mbedtls/base64.h>
#include <mbedtls/pem.h>

#include "api/json_write.h"
#include "der.h"
#include "pem.h"

#define BEGIN	     "-----BEGIN "
#define BOUNDARY_MAX 64U
#define LINE_BYTES   48U
#define LINE_LENGTH  64U

/* Moves `text` past the block that it starts with. */
static size_t read_block(struct json_reader *reader, const char **text,
			 const char *label, uint8_t *der, size_t room)
{
	char header[BOUNDARY_MAX];
	char footer[BOUNDARY_MAX];
	mbedtls_pem_context block;
	struct der rest;
	struct der read;
	size_t used;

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
	rest.bytes = mbedtls_pem_get_buffer(&block, &rest.size);
	read = der_take(&rest);
	if ((read.size == 0U) || (rest.size != 0U)) {
		json_fail(reader, "holds damaged PEM");
	} else if (read.size > room) {
		json_fail(reader, "is too large");
	} else {
		(void)memcpy(der, read.bytes, read.size);
	}
	mbedtls_pem_free(&block);
	return read.size;
}

size_t pem_read(struct json_reader *reader, const char *label, uint8_t *der,
		size_t capacity)
{
	char buffer[PEM_TEXT_MAX + 1U];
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
	struct der rest = { der, size };
	struct der one;

	json_put_key(out, key);
	text_add(out, "\"");
	while ((one = der_take(&rest)).size != 0U) {
		put_block(out, label,
			  (struct span){ (const char *)one.bytes, one.size });
	}
	text_add(out, "\"");
}
