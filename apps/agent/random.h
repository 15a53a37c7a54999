/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* One HMAC-DRBG for everything. */

#ifndef RANDOM_H
#define RANDOM_H

#include <cna/manage.h>

/* Until it has the seed, the output differs by device but is no secret. */
void random_init(void);
void random_add_seed(const uint8_t seed[CNA_SECRET_SIZE]);

uint32_t random_u32(void);

/* In Mbed TLS's form. Fails without the seed. */
int random_secret(void *unused, unsigned char *bytes, size_t size);

#endif /* RANDOM_H */
