/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The certificate that the device shows: the store's, the manifest's or its
 * own. */

#ifndef CERTIFICATE_H
#define CERTIFICATE_H

#include "api/json_read.h"
#include "settings.h"

enum certificate_source {
	CERTIFICATE_SELF_SIGNED,
	CERTIFICATE_MANIFEST,
	CERTIFICATE_STORE,
};

/* The name is for a certificate that the device must sign itself. */
void certificate_start(const struct settings *settings, const char *name);

enum certificate_source certificate_source(void);
/* The chain, the device's own first. Valid until certificate_replace(). */
struct der certificate_chain(void);

/* Reads a chain in PEM. The result lasts until the next call. */
struct der certificate_read(struct json_reader *reader);

/* Shows it, and puts it in the store. Returns NULL, or why it does neither. */
const char *certificate_replace(struct der chain);
/* Puts it there again, if it came from there. */
void certificate_keep(void);

#endif /* CERTIFICATE_H */
