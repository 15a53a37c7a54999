/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#ifndef T_RULES_H
#define T_RULES_H

#include "t_packet.h"

/* The first rule that matches decides, and counts the frame. */
bool t_rules_accept(struct cna_rule_table *rules, const struct t_packet *packet,
		    size_t length);

#endif /* T_RULES_H */
