/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#ifndef UDP_ECHO_H
#define UDP_ECHO_H

#include <stdint.h>

void udp_echo_init(uint16_t port);

#endif /* UDP_ECHO_H */
