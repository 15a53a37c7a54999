/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The monitor and the SDK each link this, and say where the manifest is. */

#include <libfdt.h>

#include <cna/manifest.h>

const uint8_t *cna_manifest_bytes(const char *name, size_t *size)
{
	int length;
	const uint8_t *bytes = fdt_getprop(cna_manifest, 0, name, &length);

	*size = (bytes == NULL) ? 0U : (size_t)length;
	return bytes;
}

uint32_t cna_manifest_number(const char *name)
{
	size_t size;
	const void *cell = cna_manifest_bytes(name, &size);

	return (size == sizeof(fdt32_t)) ? fdt32_ld(cell) : 0U;
}
