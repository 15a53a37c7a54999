/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Moves packets between the link and lwIP, past the SYN cookies. */

#ifndef PACKETS_H
#define PACKETS_H

#include <stdbool.h>

#include <lwip/netif.h>

#include "settings.h"

struct netif *packets_init(const struct settings *settings);

/* Gives lwIP this run's frames. True if there may be more. */
bool packets_receive(void);

#endif /* PACKETS_H */
