/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#ifndef SDK_STRING_H
#define SDK_STRING_H

#include_next <string.h>

char *strstr(const char *text, const char *part);

#endif /* SDK_STRING_H */
