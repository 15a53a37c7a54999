/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* What the device signs about itself. Each returns DER, or nothing. */

#ifndef SIGNING_H
#define SIGNING_H

#include "api/json_read.h"
#include "settings.h"

#define SIGNING_ADDRESSES_MAX 8U

/* Host names and IP addresses, as text. */
struct subject {
	char name[JSON_STRING_MAX + 1U];
	char addresses[SIGNING_ADDRESSES_MAX][JSON_STRING_MAX + 1U];
	size_t address_count;
};

/* Only these can be in a subject: they need no escape in a name. */
bool signing_takes(struct span text);

/* The result lasts until the next call of either. */
struct der signing_certify_self(const char *name);
struct der signing_request(const struct subject *subject);

#endif /* SIGNING_H */
