/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* IP addresses and prefixes as text. */

#ifndef ADDRESS_H
#define ADDRESS_H

#include <cna/policy.h>

#include "span.h"
#include "text.h"

struct prefix {
	enum cna_family family;
	uint8_t address[CNA_ADDRESS_SIZE];
	unsigned int length;
};

/* ADDRESS or ADDRESS/LENGTH, with addresses as inet_pton() takes them. */
bool prefix_parse(struct span text, struct prefix *prefix);

/* Clears the bits past the length, and returns whether any was set. */
bool prefix_clear_host_bits(struct prefix *prefix);

/* IPv6 is written as RFC 5952, section 4, says. */
void address_write(struct text *out, enum cna_family family,
		   const uint8_t *address);

#endif /* ADDRESS_H */
