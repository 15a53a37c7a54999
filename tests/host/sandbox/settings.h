/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#ifndef SETTINGS_H
#define SETTINGS_H

extern struct settings {
	unsigned int cpu_percent;
	int pass_on_failure;
} settings;

#endif /* SETTINGS_H */
