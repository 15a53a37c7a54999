/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Certificates and keys in JSON: strings that hold PEM (RFC 7468). */

#ifndef PEM_H
#define PEM_H

#include "api/json_read.h"

#define PEM_TEXT_MAX 8192U

/*
 * Reads one or more blocks with a label such as "CERTIFICATE", and puts their
 * DER one straight after the other. Returns its size, or fails the reader. Text
 * around the blocks is skipped, but a block of another kind is refused.
 */
size_t pem_read(struct json_reader *reader, const char *label, uint8_t *der,
		size_t capacity);

/* Writes a block for each ASN.1 sequence in `der`, as one string. */
void pem_put(struct text *out, const char *key, const char *label,
	     const uint8_t *der, size_t size);

#endif /* PEM_H */
