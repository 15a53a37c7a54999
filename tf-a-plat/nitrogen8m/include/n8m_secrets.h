/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#ifndef N8M_SECRETS_H
#define N8M_SECRETS_H

#include <stdbool.h>
#include <stdint.h>

#include <cna/manage.h>

enum n8m_secret {
	N8M_SECRET_NONE,
	N8M_SECRET_DEVELOPMENT,
	N8M_SECRET_FUSED,
};

#ifdef N8M_SECRETS

/* Finds the root secret. */
void n8m_secrets_setup(void);
enum n8m_secret n8m_secrets_source(void);

/* Each works once, in this order. The development secret has no RPMB key. */
bool n8m_secrets_give_rpmb_key(uint8_t key[CNA_SECRET_SIZE]);
bool n8m_secrets_take_count(uint64_t count, uint64_t cid_high,
			    uint64_t cid_low);

/* If there is no count yet, there will be none. */
void n8m_secrets_stop_waiting(void);

#else /* The echo service has no use for secrets, so the fuses stay unread. */

static inline void n8m_secrets_setup(void)
{
}

static inline enum n8m_secret n8m_secrets_source(void)
{
	return N8M_SECRET_NONE;
}

static inline bool n8m_secrets_give_rpmb_key(const uint8_t *key)
{
	return false;
}

static inline bool n8m_secrets_take_count(uint64_t count, uint64_t cid_high,
					  uint64_t cid_low)
{
	return false;
}

static inline void n8m_secrets_stop_waiting(void)
{
}

#endif /* N8M_SECRETS */

#endif /* N8M_SECRETS_H */
