/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* A SHA-256, or its start, as text. The agent passes digests on, and computes
 * none. */

#ifndef DIGEST_H
#define DIGEST_H

#include <cna/image_keys.h>
#include <cna/update.h>

#include "span.h"
#include "text.h"

/* False unless it is 64 hexadecimal digits, in either case. */
bool digest_read(struct span hex, uint8_t digest[CNA_DIGEST_SIZE]);
void digest_write(struct text *out, const uint8_t digest[CNA_DIGEST_SIZE]);

/* As a member of a JSON object. */
void digest_put(struct text *out, const char *key,
		const uint8_t digest[CNA_DIGEST_SIZE]);
/* Or null. */
void digest_put_if(struct text *out, const char *key, bool known,
		   const uint8_t digest[CNA_DIGEST_SIZE]);

/* Zeros stand for one that is unknown. */
bool digest_is_known(const uint8_t digest[CNA_DIGEST_SIZE]);

void key_name_write(struct text *out, const struct cna_key_name *name);
void key_name_put(struct text *out, const char *key,
		  const struct cna_key_name *name);

#endif /* DIGEST_H */
