/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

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
