/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#ifndef UDP_ECHO_H
#define UDP_ECHO_H

void udp_echo_init(void);

#endif /* UDP_ECHO_H */
