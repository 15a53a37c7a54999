/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#ifndef MX8_HMAC_H
#define MX8_HMAC_H

#include <cna/manage_calls.h>

/* HMAC-SHA256, with a key of CNA_SECRET_SIZE bytes, for one caller at a time.
 */
void mx8_hmac(const void *key, const void *message, size_t length,
	      uint8_t mac[CNA_SECRET_SIZE]);

#endif /* MX8_HMAC_H */
