/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The host tests' configuration, whatever cna.toml says. */

#ifndef CNA_CONFIG_H
#define CNA_CONFIG_H

#define CNA_CFG_MIN_HZ	      100
#define CNA_CFG_MAX_HZ	      10000
/* Not 50, which would hide a mix-up of the two worlds. */
#define CNA_CFG_TRUSTED_SHARE 70

#ifndef CNA_CFG_QUEUE_SLOTS
#define CNA_CFG_QUEUE_SLOTS 512
#endif

#ifndef CNA_CFG_ECHO_BENCHMARK
#define CNA_CFG_ECHO_BENCHMARK 0
#endif

#endif /* CNA_CONFIG_H */
