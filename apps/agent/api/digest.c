/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <string.h>

#include "digest.h"
#include "json_write.h"

bool digest_read(struct span hex, uint8_t digest[CNA_DIGEST_SIZE])
{
	uint64_t byte;

	if (hex.length != (size_t)2U * CNA_DIGEST_SIZE) {
		return false;
	}
	for (size_t i = 0U; i < CNA_DIGEST_SIZE; i++) {
		if (!span_number(span_take(&hex, 2U), 16U, &byte)) {
			return false;
		}
		digest[i] = (uint8_t)byte;
	}
	return true;
}

void digest_write(struct text *out, const uint8_t digest[CNA_DIGEST_SIZE])
{
	for (size_t i = 0U; i < CNA_DIGEST_SIZE; i++) {
		text_add(out, "%02x", digest[i]);
	}
}

void digest_put(struct text *out, const char *key,
		const uint8_t digest[CNA_DIGEST_SIZE])
{
	json_put_key(out, key);
	text_add(out, "\"");
	digest_write(out, digest);
	text_add(out, "\"");
}

void digest_put_if(struct text *out, const char *key, bool known,
		   const uint8_t digest[CNA_DIGEST_SIZE])
{
	if (known) {
		digest_put(out, key, digest);
	} else {
		json_put_null(out, key);
	}
}

bool digest_is_known(const uint8_t digest[CNA_DIGEST_SIZE])
{
	static const uint8_t zeros[CNA_DIGEST_SIZE];

	return memcmp(digest, zeros, CNA_DIGEST_SIZE) != 0;
}

void key_name_write(struct text *out, const struct cna_key_name *name)
{
	for (size_t i = 0U; i < sizeof(name->bytes); i++) {
		text_add(out, "%02x", name->bytes[i]);
	}
}

void key_name_put(struct text *out, const char *key,
		  const struct cna_key_name *name)
{
	json_put_key(out, key);
	text_add(out, "\"");
	key_name_write(out, name);
	text_add(out, "\"");
}
