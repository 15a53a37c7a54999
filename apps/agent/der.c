/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <string.h>

#include "der.h"

struct der der_take(struct der *rest)
{
	unsigned char *at = (unsigned char *)rest->bytes;
	struct der first = { rest->bytes, 0U };
	size_t length;

	if ((rest->size != 0U) &&
	    (mbedtls_asn1_get_tag(&at, at + rest->size, &length,
				  MBEDTLS_ASN1_CONSTRUCTED |
					  MBEDTLS_ASN1_SEQUENCE) == 0)) {
		first.size = (size_t)(at - rest->bytes) + length;
		rest->bytes += first.size;
		rest->size -= first.size;
	}
	return first;
}

bool der_equals(struct der one, struct der other)
{
	return (one.size == other.size) &&
	       (memcmp(one.bytes, other.bytes, one.size) == 0);
}

int der_parse(mbedtls_x509_crt *chain, struct der der, bool copy)
{
	int result;

	mbedtls_x509_crt_init(chain);
	do {
		struct der one = der_take(&der);

		if (one.size == 0U) {
			result = MBEDTLS_ERR_X509_INVALID_FORMAT;
		} else {
			result = mbedtls_x509_crt_parse_der_with_ext_cb(
				chain, one.bytes, one.size, copy, NULL, NULL);
		}
	} while ((result == 0) && (der.size != 0U));
	if (result != 0) {
		mbedtls_x509_crt_free(chain);
	}
	return result;
}
