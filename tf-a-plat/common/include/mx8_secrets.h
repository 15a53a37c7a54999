/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#ifndef MX8_SECRETS_H
#define MX8_SECRETS_H

#include <cna/boot.h>
#include <cna/manage_calls.h>

/* Only if MX8_IS_MANAGED: with the echo service, the fuses stay unread. */

/* Finds the root secret, unless the self-check has missed what guards it. */
void mx8_secrets_setup(uint32_t missing_protections);
enum cna_secret mx8_secrets_source(void);

/* Each works once, in this order. The development secret has no RPMB key. */
bool mx8_secrets_give_rpmb_key(uint8_t key[CNA_SECRET_SIZE]);
bool mx8_secrets_take_count(uint64_t count, uint64_t cid_high,
			    uint64_t cid_low);

/* If there is no count yet, there will be none. */
void mx8_secrets_stop_waiting(void);

#endif /* MX8_SECRETS_H */
