/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* All the agent's features, and the order in which they come up. */

#ifndef DUTIES_H
#define DUTIES_H

#include <stdbool.h>
#include <stdint.h>

#include <cna/manage.h>

void duties_init(void);
void duties_open_store(const struct cna_secrets *secrets);

/* True once in a life: when the store has been read, and they start. */
bool duties_start(void);

/* Returns as cna_service_run() does. */
uint64_t duties_run(uint64_t now_us);

#endif /* DUTIES_H */
