/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Mbed TLS's HMAC, without a heap. */

#include <string.h>

#include <common/debug.h>
#include <mbedtls/md.h>

#include <mx8_secrets.h>

/* It allocates twice: two padded keys, and the hash's smaller state. */
static uint64_t blocks[2][(2U * 64U) / sizeof(uint64_t)];
static size_t blocks_used;

void *mx8_hmac_calloc(size_t count, size_t size)
{
	if ((blocks_used == 2U) || ((count * size) > sizeof(blocks[0]))) {
		return NULL;
	}
	return memset(&blocks[blocks_used++], 0, sizeof(blocks[0]));
}

void mx8_hmac(const void *key, const void *data, size_t size, uint8_t *mac)
{
	blocks_used = 0U;
	if (mbedtls_md_hmac(mbedtls_md_info_from_type(MBEDTLS_MD_SHA256), key,
			    CNA_SECRET_SIZE, data, size, mac) != 0) {
		panic();
	}
}
