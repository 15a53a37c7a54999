/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Which settings the device has, and when it takes new ones. A network that
 * nobody has reached it on is tried for a while, and stored only once they
 * have.
 */

#ifndef SITE_H
#define SITE_H

#include "api/exchange.h"
#include "profile.h"

/* Joins the stored network, or else the manifest's. */
void site_start(const struct network *from_manifest);
uint64_t site_run(uint64_t now_us);

/* As last put in the store. */
const struct profile *site_profile(void);

/* Puts it in the store. Its name holds at once, and its network after a reset.
 */
void site_keep(const struct profile *profile);

/* A 409 if the device has no store. */
enum http_status site_require_store(struct exchange *exchange);

enum http_status site_get(struct exchange *exchange);
enum http_status site_put(struct exchange *exchange);

#endif /* SITE_H */
