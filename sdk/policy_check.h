/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#ifndef POLICY_CHECK_H
#define POLICY_CHECK_H

#include <cna/policy.h>

/* Whether it holds only what cna/policy.h allows. */
bool cna_policy_is_valid(const struct cna_policy *policy);

/* The bits of an address's nth byte that are in its prefix. */
static inline uint8_t cna_prefix_mask(const struct cna_match *match,
				      uint32_t nth)
{
	uint32_t start = 8U * nth;

	if (match->prefix_length >= start + 8U) {
		return UINT8_MAX;
	}
	return (match->prefix_length <= start)
		       ? 0U
		       : (uint8_t)(0xff00U >> (match->prefix_length - start));
}

#endif /* POLICY_CHECK_H */
