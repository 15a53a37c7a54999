/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Certificates and keys in DER, each straight after the other. */

#ifndef DER_H
#define DER_H

#include <mbedtls/x509_crt.h>

#include "settings.h"

/* Removes the first one. It is empty if `rest` does not start with a whole one.
 */
struct der der_take(struct der *rest);

bool der_equals(struct der one, struct der other);

/* Returns Mbed TLS's result. Without `copy`, the bytes must outlast the chain.
 */
int der_parse(mbedtls_x509_crt *chain, struct der der, bool copy);

#endif /* DER_H */
