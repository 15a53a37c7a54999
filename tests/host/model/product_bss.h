/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Comes before each of the product's files, so that a boot can zero them. */

#ifdef IS_FIREWALL
#pragma clang section bss = "cna_firewall_bss"
#else
#pragma clang section bss = "cna_bss"
#endif
