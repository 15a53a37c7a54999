/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#ifndef RUNTIME_STRING_H
#define RUNTIME_STRING_H

#include_next <string.h>

char *strstr(const char *text, const char *part);

#endif /* RUNTIME_STRING_H */
