/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#ifndef MX8_SECRETS_H
#define MX8_SECRETS_H

#include <stdbool.h>
#include <stdint.h>

#include <cna/boot.h>
#include <cna/manage.h>

#ifdef MX8_SECRETS

/* Finds the root secret. */
void mx8_secrets_setup(void);
enum cna_secret mx8_secrets_source(void);

/* Each works once, in this order. The development secret has no RPMB key. */
bool mx8_secrets_give_rpmb_key(uint8_t key[CNA_SECRET_SIZE]);
bool mx8_secrets_take_count(uint64_t count, uint64_t cid_high,
			    uint64_t cid_low);

/* If there is no count yet, there will be none. */
void mx8_secrets_stop_waiting(void);

#else /* The echo service has no use for secrets, so the fuses stay unread. */

static inline void mx8_secrets_setup(void)
{
}

static inline enum cna_secret mx8_secrets_source(void)
{
	return CNA_SECRET_NONE;
}

static inline bool mx8_secrets_give_rpmb_key(const uint8_t *key)
{
	return false;
}

static inline bool mx8_secrets_take_count(uint64_t count, uint64_t cid_high,
					  uint64_t cid_low)
{
	return false;
}

static inline void mx8_secrets_stop_waiting(void)
{
}

#endif /* MX8_SECRETS */

#endif /* MX8_SECRETS_H */
