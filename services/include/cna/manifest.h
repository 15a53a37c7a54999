/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * The manifest: the configuration as a device tree blob, with one property of
 * its root for each key. A lookup is a search, so read each key once.
 */

#ifndef CNA_MANIFEST_H
#define CNA_MANIFEST_H

#include <stddef.h>
#include <stdint.h>

#define CNA_MANIFEST_VERSION 1U

/* 0 if there is no such number. */
uint32_t cna_manifest_number(const char *name);

/* NULL, and a size of 0, if there is no such key. */
const uint8_t *cna_manifest_bytes(const char *name, size_t *size);

#endif /* CNA_MANIFEST_H */
