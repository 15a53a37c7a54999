/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* What the platform said at the start, for every module to read. */

#ifndef CNA_SETTINGS_H
#define CNA_SETTINGS_H

#include <cna/monitor.h>

void cna_settings_init(const struct cna_setup *setup);
const struct cna_setup *cna_settings(void);
/* The only one that changes. */
void cna_settings_set_ip(uint32_t ip);

#endif /* CNA_SETTINGS_H */
