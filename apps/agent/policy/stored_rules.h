/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The firewall's rules in the store. */

#ifndef STORED_RULES_H
#define STORED_RULES_H

#include <stdbool.h>

/* Puts the set that is in force. */
void stored_rules_keep(void);

/* Puts a mark in its place, which stays until the next set. */
void stored_rules_mark_lost(void);
bool stored_rules_are_lost(void);

/* Puts the stored set in force. False if there is none that restricts Linux. */
bool stored_rules_load(void);

#endif /* STORED_RULES_H */
