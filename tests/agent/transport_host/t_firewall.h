/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* All that the monitor's quarantine.c needs of the firewall. */

#ifndef T_FIREWALL_H
#define T_FIREWALL_H

#include <stdbool.h>

bool t_firewall_has_rules(void);
void t_firewall_cut_off(bool is_cut_off);

#endif /* T_FIREWALL_H */
