/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The sandbox's settings are variables here, so that one program tests all. */

#ifndef SANDBOX_CONFIG_H
#define SANDBOX_CONFIG_H

#include_next <cna_config.h>

#include "../settings.h"

#undef CNA_CFG_SERVICE_CPU_PERCENT
#undef CNA_CFG_PASS_ON_FAILURE
#define CNA_CFG_SERVICE_CPU_PERCENT settings.cpu_percent
#define CNA_CFG_PASS_ON_FAILURE	    settings.pass_on_failure

#endif /* SANDBOX_CONFIG_H */
