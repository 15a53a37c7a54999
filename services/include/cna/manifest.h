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
#define CNA_MANIFEST_SIZE    0x4000U /* its slot's, which ends with a marker */

extern const uint8_t cna_manifest[];

/*
 * For the monitor, before any lookup. NULL if all is well. Otherwise the name
 * of what is wrong, and through the pointer the key at fault.
 */
const char *cna_manifest_check(const char **key);

/* 0 if there is no such number. */
uint32_t cna_manifest_number(const char *name);

/* NULL, and a size of 0, if there is no such key. */
const uint8_t *cna_manifest_bytes(const char *name, size_t *size);

#endif /* CNA_MANIFEST_H */
