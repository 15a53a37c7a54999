/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#ifndef DEBUG_H
#define DEBUG_H

#include <stdio.h>
#include <stdlib.h>

#define NOTICE(...) ((void)printf(__VA_ARGS__), (void)fflush(stdout))
#define ERROR(...)  NOTICE("ERROR: " __VA_ARGS__)
#define panic()	    abort()

#endif /* DEBUG_H */
