/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Who the device is, and who may command it. */

#ifndef IDENTITY_H
#define IDENTITY_H

#include <mbedtls/ssl.h>

#include <cna/manage.h>

#include "settings.h"

/* False if the device's certificate is unusable, or is for another key. */
bool identity_configure(mbedtls_ssl_config *config,
			const struct settings *settings,
			const uint8_t key_seed[CNA_SECRET_SIZE]);

#endif /* IDENTITY_H */
