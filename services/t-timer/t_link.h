/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Keeps the MAC running, in the link's mode, with no help from Linux. */

#ifndef T_LINK_H
#define T_LINK_H

#include <cna/port.h>

/* Starts the MAC and the PHY. False if no PHY answers. */
bool t_link_init(void);
void t_link_follow(uint64_t now_us);

#endif /* T_LINK_H */
