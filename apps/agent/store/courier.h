/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The agent's side of cna/courier.h. */

#ifndef COURIER_H
#define COURIER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

void courier_take_message(const uint8_t *bytes, size_t length);
/* Returns as cna_service_run() does. */
uint64_t courier_run(uint64_t now_us);

bool courier_is_heard(uint64_t now_us);

#endif /* COURIER_H */
