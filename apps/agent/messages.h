/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The agent's end of its channel to Linux and the boot loader. */

#ifndef MESSAGES_H
#define MESSAGES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* False if nobody has the message's topic. */
typedef bool messages_take_fn(const uint8_t *message, size_t length);

/* Deals with one message at most. Its taker may send one in answer. */
void messages_run(messages_take_fn *take);

/* False while an earlier message waits for its reader, who may never come. */
bool messages_send(const void *message, size_t length);

#endif /* MESSAGES_H */
