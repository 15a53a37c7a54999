/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The store's cryptography. */

#ifndef SEAL_H
#define SEAL_H

#include <cna/manage.h>

struct seal {
	uint8_t nonce[12];
	uint8_t tag[16];
};

/* The start of a SHA-256. It tells versions apart, and is never shown. */
typedef uint64_t digest_t;

void seal_init(const uint8_t key_seed[CNA_SECRET_SIZE]);

/* Gives it a new nonce, which must then close one label and bytes only. */
void seal_renew(struct seal *seal);
/* Both work in place. The label says what the bytes are, and is not hidden. */
void seal_close(struct seal *seal, uint32_t label, void *bytes, size_t size);
bool seal_open(const struct seal *seal, uint32_t label, void *bytes,
	       size_t size);

digest_t seal_digest(const void *bytes, size_t size);

/* Bytes that nobody can foresee, and that no life of any boot repeats. */
void seal_new_nonce(void *nonce, size_t size);

#endif /* SEAL_H */
