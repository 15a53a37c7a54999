/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Mbed TLS's fixed heap, with a quota for each session: a certificate can ask
 * for fifty times its own size.
 */

#ifndef TLS_HEAP_H
#define TLS_HEAP_H

#include <stdbool.h>
#include <stddef.h>

struct tls_account {
	size_t used;
	bool overdrawn;
};

void tls_heap_init(void);

/* Whose the next allocations are. NULL: the agent's own, without a quota. */
void tls_heap_charge(struct tls_account *account);

#endif /* TLS_HEAP_H */
