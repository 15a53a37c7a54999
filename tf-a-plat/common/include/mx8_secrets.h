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

/* Without an obstacle, this uncached array has the key until the setup. */
enum cna_obstacle mx8_caam_derive_key(void);
extern uint32_t mx8_caam_key[MX8_SECRET_WORDS];
bool mx8_caam_read_entropy(uint32_t words[MX8_ENTROPY_WORDS]);

/* HMAC-SHA256 with a key of CNA_SECRET_SIZE bytes. One caller at a time. */
void mx8_hmac(const void *key, const void *data, size_t size, uint8_t *mac);

/*
 * While CAAM is a secure master, and before its door is shut. It may wait 2 s,
 * so also before the watchdog starts.
 */
void mx8_secrets_ask_caam(void);
/* Finds the root secret, unless the self-check has missed what guards it. */
void mx8_secrets_setup(uint32_t missing_protections);

/* These three are valid after the setup. */
enum cna_secret mx8_secret_kind(void);
/* Whether the agent may have a store, even if this boot cannot open it. */
bool mx8_may_have_store(void);
void mx8_secrets_describe(struct cna_device *device);

/*
 * CNA_BOOT_RPMB_KEY and CNA_BOOT_COUNT each work once, in this order, and are
 * false out of turn. The development secret has no RPMB key. After
 * CNA_BOOT_CLOSE, a count that has not come never will.
 */
bool mx8_secrets_call(uint32_t function, const struct cna_smc_args *args,
		      uint64_t *results);

#endif /* MX8_SECRETS_H */
