/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#ifndef MX8_SECRETS_H
#define MX8_SECRETS_H

#include <mx8_private.h>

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

/*
 * CNA_BOOT_RPMB_KEY and CNA_BOOT_COUNT each work once, in this order, and are
 * false out of turn. The development secret has no RPMB key. After
 * CNA_BOOT_CLOSE, a count that has not come never will.
 */
bool mx8_secrets_call(uint32_t function, const struct cna_smc_args *args,
		      uint64_t *results);

#endif /* MX8_SECRETS_H */
