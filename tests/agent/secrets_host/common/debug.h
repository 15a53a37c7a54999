/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#ifndef DEBUG_H
#define DEBUG_H

#include <stdlib.h>

#define NOTICE(text) ((void)(text))
#define ERROR(text)  ((void)(text))
#define panic()	     abort()

#endif /* DEBUG_H */
