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

/* While CAAM is a secure master, and before its door is shut. */
void mx8_caam_derive_key(void);
/* Wipes CAAM's copy. Give NULL if the key is not wanted. */
enum cna_obstacle mx8_caam_take_key(uint32_t *key);
bool mx8_caam_read_entropy(uint32_t words[MX8_ENTROPY_WORDS]);

/* Finds the root secret, unless the self-check has missed what guards it. */
void mx8_secrets_setup(uint32_t missing_protections);

/* Each works once, in this order. The development secret has no RPMB key. */
bool mx8_secrets_give_rpmb_key(uint8_t key[CNA_SECRET_SIZE]);
bool mx8_secrets_take_count(uint64_t count, uint64_t cid_high,
			    uint64_t cid_low);

/* If there is no count yet, there will be none. */
void mx8_secrets_stop_waiting(void);

#endif /* MX8_SECRETS_H */
