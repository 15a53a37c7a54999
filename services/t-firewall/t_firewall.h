/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* T-Firewall: which of Linux's frames pass. */

#ifndef T_FIREWALL_H
#define T_FIREWALL_H

#include <stddef.h>

#include <cna/rules.h>

/* The table's count is valid. Until the first, every frame is accepted. */
void t_firewall_load(const struct cna_rule_table *table);
const struct cna_rule_table *t_firewall_rules(void);
/* Whether they could drop a frame. */
bool t_firewall_has_rules(void);

/* While Linux is cut off, no frame passes. */
void t_firewall_cut_off(bool is_cut_off);
bool t_firewall_is_cut_off(void);

/* Counts the frame if not. It has at least CNA_FRAME_MIN bytes. */
bool t_firewall_passes(enum cna_direction direction, const uint8_t *frame,
		       size_t length);

#endif /* T_FIREWALL_H */
