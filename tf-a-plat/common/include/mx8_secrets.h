/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#ifndef MX8_SECRETS_H
#define MX8_SECRETS_H

#include <cna/boot.h>
#include <cna/device.h>
#include <cna/manage_calls.h>

#define MX8_SECRET_WORDS  (CNA_SECRET_SIZE / sizeof(uint32_t))
#define MX8_ENTROPY_WORDS 16U

/* Only if MX8_IS_MANAGED: with the echo service, the fuses stay unread. */

/*
 * While CAAM is a secure master, and before its door is shut. Unless it returns
 * an obstacle, the key is in this uncached array until mx8_secrets_setup().
 */
enum cna_obstacle mx8_caam_derive_key(void);
extern uint32_t mx8_caam_key[MX8_SECRET_WORDS];
bool mx8_caam_read_entropy(uint32_t words[MX8_ENTROPY_WORDS]);

/* HMAC-SHA256 with a key of CNA_SECRET_SIZE bytes. One caller at a time. */
void mx8_hmac(const void *key, const void *data, size_t size, uint8_t *mac);

/* Finds the root secret, unless the self-check has missed what guards it. */
void mx8_secrets_setup(uint32_t missing_protections);

/* Each works once, in this order. The development secret has no RPMB key. */
bool mx8_secrets_give_rpmb_key(uint8_t key[CNA_SECRET_SIZE]);
bool mx8_secrets_take_count(uint64_t count, uint64_t cid_high,
			    uint64_t cid_low);

/* If there is no count yet, there will be none. */
void mx8_secrets_stop_waiting(void);

#endif /* MX8_SECRETS_H */
