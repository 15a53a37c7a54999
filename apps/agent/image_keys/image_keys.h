/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The keys that may sign an image. */

#ifndef IMAGE_KEYS_H
#define IMAGE_KEYS_H

#include "duty.h"

extern const struct duty image_keys_duty;

#endif /* IMAGE_KEYS_H */
