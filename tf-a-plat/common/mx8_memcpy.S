/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Arm's optimized memcpy, under a name of its own: it makes unaligned accesses,
 * which the rest of TF-A must not, as it also runs with the MMU off.
 */
#define memcpy	cna_port_copy
#include <memcpy.S>
